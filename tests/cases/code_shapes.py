"""The shapes that most cases about code share."""

from cases import Case, writes

PRICES = "def gross(net):\n    return net * 1.2\n\ndef discount(net):\n    return net * 0.9\n"
RAN = ("1.2", "1.25")
IDLE = ("0.9", "0.85")
HELPER = ("def discount", "def rounded(x):\n    return x\n\ndef discount")


def in_lib(name, changes, value, source, edit, setup="import lib", more=None, **options):
    """main.py writes `value`, and the edit is to lib.py, which holds `source`."""
    files = {"main.py": writes(value, setup), "lib.py": source, **(more or {})}
    return Case(name, changes, files, [("lib.py", *edit)], **options)


def swapped(name, changes, value, above, first, second, below="", **options):
    """Two neighbouring pieces of lib.py change places."""
    return in_lib(name, changes, value, above + first + second + below, (first + second, second + first), **options)
