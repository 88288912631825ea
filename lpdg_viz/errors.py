"""The one exception that stands for a fault in what the user supplied."""


class InputError(ValueError):
    """A model, file or option that cannot be used. The message is one line that names the cause."""
