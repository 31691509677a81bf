"""What a file is for, as far as its name and shape tell."""

from glass_cockpit.base.regex import regex

_TEST_FILE = regex(
    r"(?:^|/)(?:(?:tests?|testing|__tests__|specs?)/|(?:test_[^/]*|conftest|tests)\.\w+$)|[._](?:test|spec)\.\w+$"
)
_LONG_LINE = 300


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def why_not_source(path: str, content: bytes) -> str:
    """Empty for text that a person could have written."""
    if b"\0" in content:
        return "is binary"
    is_dense = len(content) > max(2000, _LONG_LINE * (content.count(b"\n") + 1))
    return "is minified" if ".min." in path or (is_dense and not path.endswith(".py")) else ""
