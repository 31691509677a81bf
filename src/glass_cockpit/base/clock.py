"""Times as the log writes them, and ages as people say them."""

import time
lazy from datetime import datetime

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def utc_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03d}Z"


def utc_now() -> str:
    return utc_time(time.time())


def seconds_since(logged: str) -> float:
    """A time that cannot be read counts as long ago, and one in the future as now."""
    try:
        return max(0.0, time.time() - datetime.fromisoformat(logged).timestamp())
    except ValueError, OverflowError:
        return time.time()


def ago(seconds: float) -> str:
    for unit, length in _UNITS:
        if number := int(seconds // length):
            return f"{number:,} {unit}{'s' * (number > 1)} ago"
    return "just now"
