"""What `chainer.testing.fix_random` calls around each test."""

from clarray import random

_suspended: list[random.RandomState] = []


def do_setup(deterministic: bool = True) -> None:
    _suspended.append(random.get_random_state())
    random.set_random_state(random.RandomState(0 if deterministic else None))


def do_teardown() -> None:
    random.set_random_state(_suspended.pop())
