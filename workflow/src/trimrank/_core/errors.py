"""The error that blames the input, so that any other can be shown as a bug."""


class InputError(ValueError):
    """A file, array or setting that cannot be used; the message says where, why and what to do."""
