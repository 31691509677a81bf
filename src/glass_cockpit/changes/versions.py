"""What git holds of the files that differ: HEAD's versions, and those that a merge in progress brings."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.git import Git
from glass_cockpit.base.limits import MB

COMPARED_BYTES = 16 * MB
# `cherry-pick -n` leaves only MERGE_MSG, and `merge --squash` names its commits only in SQUASH_MSG.
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "SQUASH_MSG", "MERGE_MSG")
# With reftable these are no files. A popped stash leaves an AUTO_MERGE too, so they count only beside one of the above.
_REFS = ("REVERT_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "AUTO_MERGE")


def stored(git: Git, revision: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Those of the files that a revision has, unless they are too large to compare by line."""
    if not (asked := [path for path in paths if "\n" not in path]):
        return {}
    names = b"".join(os.fsencode(f"{revision}:./{path}\n") for path in asked)
    facts = git.call("cat-file", "--batch-check", stdin=names).split(b"\n")
    found = ((path, re.fullmatch(rb"(\w+) blob (\d+)", fact)) for path, fact in zip(asked, facts, strict=False))
    blobs = {path: blob[1].decode() for path, blob in found if blob and int(blob[2]) <= COMPARED_BYTES}
    return dict(zip(blobs, git.blobs(list(blobs.values())), strict=True))


def incoming_revisions(git: Git) -> list[str]:
    """What a merge, squash, cherry-pick or rebase that is not committed yet takes its changes from."""
    if not (present := [name for name in _UNDER_WAY if os.path.exists(f"{git.git_dir}/{name}")]):
        return []
    answers = git.call("cat-file", "--batch-check=%(objectname)", stdin="\n".join(_REFS).encode()).splitlines()
    refs = {name: answer for name, answer in zip(_REFS, answers, strict=True) if answer.isalnum()}
    if "REVERT_HEAD" in refs:
        return []
    revisions = []
    for name in present:
        with suppress(FileNotFoundError):
            found = re.findall(rb"(?m)^(?:commit )?([0-9a-f]{40,64})$", read_bytes(f"{git.git_dir}/{name}", MB))
            revisions += found[:1] if name.endswith("_MSG") else found
    return [revision.decode() for revision in dict.fromkeys([*revisions, *refs.values()])]
