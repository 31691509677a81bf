"""The demo's write-up. It is written when the demo is built, since that is when the claims get their ids."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

_PAGE = """\
# Which spelling corrector works best?

We misspelled words as a hurried typist would, which gave {data} typos.

| Corrector | Mended |
| --- | --- |
| Counts wrong letters | {letters} |
| Knows the keyboard | {keys} |
| Allows for swapped letters | {swaps} |
| Both together | {combo} |

Some typos leave any corrector guessing: {ambiguity} are as close to another word.
"""


def write_up(folder: Path, claims: Iterable[Mapping[str, Any]]) -> None:
    """`claims` are as `cockpit claims --json` lists them."""
    cells = {}
    for claim in claims:
        cited = claim["citations"][0]
        number = str(cited["value"]) if isinstance(cited["value"], int) else f"{cited['value']:.1%}"
        cells[Path(cited["path"]).stem] = f"{number}<!-- cockpit:{claim['id']} -->"
    (folder / "writeup.md").write_text(_PAGE.format(**cells))
