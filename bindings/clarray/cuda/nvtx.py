"""Named ranges of a program, which a running `clarray.profile` reports."""

from clarray._profile import running_profiles


def RangePush(message: str, id_color: int = -1) -> None:
    for profile in running_profiles:
        profile._open_range(message)


def RangePop() -> None:
    for profile in running_profiles:
        profile._close_range()
