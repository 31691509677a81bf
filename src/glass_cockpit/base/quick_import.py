"""Importing the libraries that nearly every command needs, without the parts that nearly none does."""

import sys
from importlib import import_module


def import_lightly(name: str) -> None:
    """What that module imports in turn is left until it is used."""
    mode = sys.get_lazy_imports()
    sys.set_lazy_imports("all")
    try:
        import_module(name)
    finally:
        sys.set_lazy_imports(mode)


def import_msgspec() -> None:
    """It prefers `typing_extensions` where that is installed, which pulls in `inspect`. It needs nothing from it."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            for name in ("msgspec", "msgspec.json"):
                import_lightly(name)
        finally:
            del sys.modules["typing_extensions"]
