"""Support for stock Chainer 7.8.1. Chainer is imported only once `CapturedUpdater` is named."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clarray.chainer._updater import CapturedUpdater

__all__ = ["CapturedUpdater"]


def __getattr__(name: str) -> Any:
    if name != "CapturedUpdater":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from clarray.chainer._updater import CapturedUpdater

    return CapturedUpdater
