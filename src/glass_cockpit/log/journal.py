"""A second copy of this checkout's own events, where `git clean` and `git reset` cannot reach."""

import os
from collections.abc import Iterator

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.log.files import numbered_lines


def write_journal(checkout: Checkout, lines: list[bytes]) -> None:
    """One file a host, since appends from two hosts can interleave on a shared file system."""
    os.makedirs(folder := f"{checkout.sheltered}/journal", exist_ok=True)
    with open(f"{folder}/{checkout.host}.jsonl", "ab", buffering=0) as file:
        # The first newline ends whatever a killed writer left.
        file.write(b"\n".join([b"", *lines, b""]))


def read_journal(checkout: Checkout) -> Iterator[bytes]:
    for folder in filter(os.path.isdir, (f"{shelter}/journal" for shelter in checkout.shelters)):
        for name in sorted(os.listdir(folder)):
            yield from (line for _, line in numbered_lines(f"{folder}/{name}"))
