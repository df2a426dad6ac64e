"""How a command reports failure."""


class CommandError(Exception):
    """A failure that the user can mend, shown as a message without a traceback."""
