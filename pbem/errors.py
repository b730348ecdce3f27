"""The one way to say no to an operator."""


class OperatorError(Exception):
    """Something that an operator can put right. It is shown as one line, with no traceback."""
