"""What removing the wiring cannot tell from the file alone, such as an empty `{}` or a last line with no end.

It is noted in a committed file, so that any clone can give the same bytes back. Most projects need none.
"""

import difflib
import re
import zlib
from contextlib import suppress
from itertools import accumulate

import msgspec

from glass_cockpit.base.checkout import FOLDER
from glass_cockpit.setup.draft import Draft, Unsafe

LEFTOVERS_FILE = f"{FOLDER}/uninstall.json"


class Leftover(msgspec.Struct, frozen=True):
    checksum: int
    """Of the unwired text that it mends. Once a person has edited that, nothing is mended."""
    splices: list[tuple[int, int, str]]

    def mend(self, bare: str) -> str:
        for start, end, text in reversed(self.splices):
            bare = bare[:start] + text + bare[end:]
        return bare

    def fits(self, bare: str) -> bool:
        return self.checksum == _checksum(bare)


def leftover(bare: str, original: str) -> Leftover:
    """Compared word by word, so that nothing else of a file, which may be git-ignored and secret, is noted."""
    # A long page differs only at its end, and comparing all its words would be slow.
    same = len(original.rstrip()) if bare.startswith(original.rstrip()) else 0
    old, new = (re.findall(r"\w+|\W", text[same:]) for text in (bare, original))
    places = list(accumulate(map(len, old), initial=same))
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    splices = [(places[a], places[b], "".join(new[c:d])) for step, a, b, c, d in steps if step != "equal"]
    return Leftover(_checksum(bare), splices)


def read_leftovers(draft: Draft) -> dict[str, Leftover]:
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(draft.peek(LEFTOVERS_FILE), type=dict[str, Leftover])
    return {}


def write_leftovers(draft: Draft, leftovers: dict[str, Leftover]) -> None:
    with suppress(Unsafe):
        draft.put(LEFTOVERS_FILE, msgspec.json.encode(leftovers, order="sorted").decode() + "\n" if leftovers else None)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))
