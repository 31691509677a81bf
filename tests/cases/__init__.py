"""Edits after a recorded run, each with whether it changes the result. `test_cases.py` runs them."""

from dataclasses import dataclass, field


@dataclass
class Case:
    name: str
    changes: bool
    files: dict[str, str]
    edit: list[tuple[str, str | None, str | None]]
    """A path, the old text (None for a new file) and the new (None to delete it)."""
    run: list[str] = field(default_factory=lambda: ["python main.py"])
    needs: tuple[str, ...] = ()
    """`3.12`, `3.15` or `strace` if only that mode can get it right; `pytest`; or `cmd:NAME` for a program."""
    build: str = ""
    """Makes binary inputs. It runs unrecorded, at the start and after each edit."""
    env: dict[str, str] = field(default_factory=dict)


def writes(value, setup=""):
    """A script that writes one value to out.json."""
    return f"import json\n{setup}\njson.dump({{'v': {value}}}, open('out.json', 'w'))\n"
