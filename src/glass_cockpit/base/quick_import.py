"""Imports msgspec in half the time.

It prefers `typing_extensions` where that is installed, as it is with `mcp`. That pulls in `inspect`, and msgspec needs
nothing from it on our Python. Its schemas, YAML and TOML, which few commands use, are left until they are used.
"""

import sys
from importlib import import_module


def import_msgspec() -> None:
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        mode = sys.get_lazy_imports()
        sys.set_lazy_imports("all")
        try:
            import_module("msgspec")
        finally:
            sys.set_lazy_imports(mode)
            del sys.modules["typing_extensions"]
