"""The kinds of thing that a run can depend on, as the log holds them."""

from typing import Annotated

from msgspec import Meta, Struct

from glass_cockpit.base.hashing import DIGEST_PATTERN

Name = Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")]
Digest = Annotated[str, Meta(pattern=DIGEST_PATTERN)]


class Need(Struct, tag_field="kind", kw_only=True, frozen=True, omit_defaults=True, gc=False):
    path: Name
    private: bool = False
    """Git-ignored or outside the repository, so another machine may simply not have it."""


class Code(Need, tag="code", frozen=True):
    """Python source. `digest` is of its bytes, and the rest are fingerprints."""

    digest: Digest
    whole: str
    frame: str
    signatures: str
    order: str
    reached: dict[str, str] = {}
    noticed: dict[str, str] = {}
    exposed: bool = False


class File(Need, tag="file", frozen=True):
    digest: Digest
    size: int


class Notebook(Need, tag="notebook", frozen=True):
    digest: Digest
    cells: str


class Field(Need, tag="field", frozen=True):
    """A value that the run took from a file that it then rewrote."""

    keys: list[str]
    digest: str


class Rewritten(Need, tag="rewritten", frozen=True):
    """A file that the run read and changed. Other runs may change it further; a person's edit counts."""


class Produced(Need, tag="produced", frozen=True):
    """An input that an earlier run wrote."""

    digest: Digest


class Found(Need, tag="found", frozen=True):
    size: int | None = None


class Absent(Need, tag="absent", frozen=True):
    pass


class Link(Need, tag="link", frozen=True):
    """A symbolic link that the run resolved, so that what it then opened went by another name."""

    target: str


class Unsettled(Need, tag="unsettled", frozen=True):
    """An input that changed while the run was going, so nobody knows which version it used."""


class Imports(Need, tag="imports", frozen=True):
    """A folder that Python searched for modules: those that it did not hold, and the form of those that it did."""

    missing: list[str] = []
    found: dict[str, str] = {}


class Listing(Need, tag="listing", frozen=True):
    digest: str
    patterns: list[str] = []
    skipped: list[str] = []
    own: list[str] = []
    entries: list[str] | None = None
    private_entries: list[str] = []
    """The entries that git does not carry. Where there are too many to list, a sample."""


class Folder(Need, tag="folder", frozen=True):
    """Many files, as one hash."""

    patterns: list[str]
    skipped: list[str] = []
    digest: str = ""
    count: int = 0
    members: dict[str, str] | None = None
    own: list[str] = []
    git_visible: bool = False
    names_only: bool = False
    skips_outputs: bool = False
    private_entries: list[str] = []
    """As for a listing."""


class Packages(Need, tag="packages", frozen=True):
    """Versions in one `site-packages`. `missing` are modules that the project tried to import from it."""

    versions: dict[str, str] = {}
    missing: list[str] = []


AnyNeed = (
    (Code | File | Notebook | Field | Rewritten | Produced | Found | Absent | Unsettled | Imports | Listing | Folder)
    | Packages
    | Link
)
