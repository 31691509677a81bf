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


def explained(error: Exception) -> CockpitError:
    if isinstance(error, CockpitError):
        return error
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        fix = "Check the path, its permissions and the disk's free space, then run this again."
        return CockpitError("system-error", f"{where}{error.strerror or error}.", fix)
    message = f"Cockpit met a fault of its own: {type(error).__name__}: {error}"
    return CockpitError("fault", message, "Run it again with COCKPIT_DEBUG=1, and report what that prints.")
