"""Fingerprints see what code means and not how it is laid out, and are the same under every Python."""

import json

import pytest

from glass_cockpit.base.hashing import digest
from glass_cockpit.source import canonical
from glass_cockpit.source.notebook import notebook_fingerprint
from glass_cockpit.source.outliner import outline_source

SOURCE = '''\
"""Grading."""
import re

LIMIT = 1000

class Judge:
    """Be strict."""
    def rate(self, answer):
        return len(answer) < LIMIT
    def name(self):
        return 'judge'

def clean(text, strip=True):
    """Lower the case.
    Keep the rest."""
    return re.sub('[.,]', '', text).lower()

def count(items):
    return f'{len(items):>4} items'
'''
CLEAN, COUNT = SOURCE[SOURCE.index("def clean") : SOURCE.index("def count")], SOURCE[SOURCE.index("def count") :]
# Syntax whose tree differs between Pythons, or that gained fields.
TRICKY = r"""
f'{a!r:>{width}.{digits}f} {b=} {{braces}} {c:} {d:{e}}' 'plain' f'' f'{f"{g}"}\N{EM DASH}'.format()
u'text' 'more', b'\xff', 1e400, 0x10, 10**40, -1j, ..., '\U0001fae8 é'
@decorated(1)
async def f(a, /, b: int = 1, *c, d, e=None, **g) -> None:
    async with x as y, z:
        return [i async for i in y if (n := i)], {**g, 1: 2}, a[1:2, ::3], lambda *, k=0: (yield)
class A(B, metaclass=M):
    x: int
match a:
    case [1, *rest] | {'k': None, **rest} if rest: pass
    case A(x=True) as found: del found
try: from . import a as b
except* ValueError as error: raise X from error
"""


def fingerprints(source):
    outline = outline_source(source.encode())
    assert outline.parsed
    return {"frame": outline.frame} | {key: (f.body, f.signature, f.place) for key, f in outline.functions.items()}


def changed_by(old, new):
    assert old in SOURCE
    before, after = fingerprints(SOURCE), fingerprints(SOURCE.replace(old, new))
    return {key for key in before | after if before.get(key) != after.get(key)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("LIMIT = 1000", "# Why\nLIMIT = 1000  # type: int", id="comments"),
        pytest.param("len(answer) < LIMIT", "(\n  len( answer, )\n  <LIMIT\n)", id="layout"),
        pytest.param("import re\n\nLIMIT", "import re; LIMIT", id="semicolons"),
        pytest.param("'", '"', id="quotes"),
        pytest.param("'judge'", "u'jud' r'ge'", id="prefixes-and-pieces"),
        pytest.param("1000", "1_000", id="spelling-of-a-number"),
        pytest.param("\n", "\r\n", id="line-ends"),
        pytest.param('"""Grading', '\ufeff"""Grading', id="byte-order-mark"),
        pytest.param(CLEAN + COUNT, COUNT + CLEAN, id="order-of-functions"),
        pytest.param(
            SOURCE[SOURCE.index("LIMIT") :],
            CLEAN + SOURCE[SOURCE.index("LIMIT") :].replace(CLEAN, ""),
            id="function-above-a-class",
        ),
    ],
)
def test_what_cannot_matter_is_ignored(old, new):
    assert changed_by(old, new) == set()


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("Grading.", "Marking.", "frame"),
        ("Be strict.", "Be kind.", "frame"),
        ("    Keep the rest.", "Keep the rest.", "clean"),
        ("1000", "1000.0", "frame"),
        ("strip=True", "strip=1", "clean"),
        ("'judge'", "b'judge'", "Judge.name"),
        ("< LIMIT", "<= LIMIT", "Judge.rate"),
        (":>4", ":>5", "count"),
        ("def count", "async def count", "count"),
    ],
)
def test_an_edit_changes_only_its_own_part(old, new, part):
    assert changed_by(old, new) == {part}


def test_indentation_that_moves_a_statement_out_of_a_block_counts():
    assert fingerprints("if a:\n    b()\n    c()\n") != fingerprints("if a:\n    b()\nc()\n")


@pytest.mark.parametrize("source", [b"def broken(:\n", b"return 1\n", b"\xff\xfe\0", b"x = " + b"1 + " * 5000 + b"1"])
def test_source_that_cannot_be_outlined_counts_by_its_bytes(source):
    first, second = outline_source(source), outline_source(source + b" # comment")
    assert not first.parsed
    assert first.frame != second.frame


def test_a_later_python_sees_the_tree_that_stored_logs_were_made_from():
    assert digest(canonical.canonical(canonical.parse(SOURCE + TRICKY)).encode()) == "7b1c8e3921ada1ab85d94f6774cecac5"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("import a", "lazy import a"),
        ("from a import b", "lazy from a import b"),
        ("x = f'{a}'", "x = t'{a}'"),
        ("x = t'{a!r}'", "x = t'{a!s}'"),
        ("x = [a for a in b]", "x = [*a for a in b]"),
        ("x = {**a for a in b}", "x = {**c for a in b}"),
    ],
)
def test_the_newest_syntax_counts(one, other):
    assert fingerprints(one) != fingerprints(other)


def notebook(code, **cell):
    return notebook_fingerprint(json.dumps({"cells": [{"cell_type": "code", "source": code, **cell}]}).encode())


def test_a_notebook_counts_by_what_its_cells_do():
    assert notebook("%time f(1)\nx = 1") == notebook(["%time f(1)\n", "x=1  # one"], outputs=[{"text": "1"}])
    assert notebook("%time f(1)\nx = 1") != notebook("%time f(2)\nx = 1")
    assert notebook("%%writefile a.txt\nx = 1") != notebook("%%writefile a.txt\nx=1")
    assert notebook("x = 1") != notebook("x = 1", metadata={"tags": ["skip-execution"]})
