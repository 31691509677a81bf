"""Patterns that are compiled when first used. Compiling every module's on import is a tenth of a short command."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self._source, self._flags), name))
        return found


def regex[Text: (str, bytes)](source: Text, flags: int = 0) -> re.Pattern[Text]:
    """As `re.compile`, for calling the pattern's own methods."""
    return cast("re.Pattern[Text]", _Deferred(source, flags))
