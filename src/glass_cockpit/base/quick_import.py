"""Imports msgspec in two thirds of the time.

msgspec prefers `typing_extensions` where that is installed, as it is with blake3 before Python 3.12. That pulls in
`inspect` and `ast`, and adds a tenth to every command. msgspec needs nothing from it on the Pythons that we support.
"""

import sys
from importlib import import_module


def import_msgspec() -> None:
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import_module("msgspec")
        finally:
            del sys.modules["typing_extensions"]
