"""The errors that a user can cause. Each surface catches them once."""


class CockpitError(Exception):
    """A stable code, what happened, and what to do next."""

    exit_status = 2

    def __init__(self, code: str, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.code, self.message, self.fix = code, message, fix


class Refused(CockpitError):
    """The request was understood, and is not allowed."""

    exit_status = 1
