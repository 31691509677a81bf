"""Turning what was seen of a run into the list of what it depends on."""

import os
import stat as modes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import msgspec
from msgspec.structs import replace

from glass_cockpit.base.checkout import STATE_FILES, as_path
from glass_cockpit.base.files import read_bytes, stat_or_none
from glass_cockpit.base.hashing import digest
from glass_cockpit.base.limits import EVENT_BYTES
from glass_cockpit.evidence import needs
from glass_cockpit.evidence.checks import members_digest
from glass_cockpit.evidence.code_changes import code_need
from glass_cockpit.evidence.events import ManifestLogged
from glass_cockpit.evidence.folding import input_folds
from glass_cockpit.evidence.imported import import_needs, package_needs
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.looks import Looks
from glass_cockpit.evidence.needs import AnyNeed
from glass_cockpit.evidence.secret_names import without_secrets
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.upstream import produced_needs
from glass_cockpit.evidence.values import Redact
from glass_cockpit.evidence.visibility import MOST_LISTED, mark_private, sample
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.places import PROSE_PATTERNS
from glass_cockpit.recorder.session import Session
from glass_cockpit.source.notice import Notice
lazy from glass_cockpit.source.notebook import notebook_fingerprint


class ManifestBuilder:
    """`written` are the run's outputs, and the other paths that it changed."""

    def __init__(
        self,
        session: Session,
        seen: Observation,
        ledger: Ledger,
        snapshots: Snapshots,
        written: set[str],
        own: set[str],
    ) -> None:
        self._session, self._seen, self._ledger, self._snapshots = session, seen, ledger, snapshots
        self._checkout, self._disk, self._name = session.checkout, ledger.disk, session.checkout.name
        self._written, self._changed_by_run = written, own | written
        made = {path for path, use in seen.uses.items() if use.is_own_work}
        self._own = written | made | session.our_streams
        self._inputs: dict[str, str] = {}
        """Each input's name and digest, to look for the runs that wrote them."""
        self._covered: set[str] = set()
        self._declared: set[str] = set()

    def build(self, declared: Sequence[str], from_outputs: Sequence[AnyNeed], redact: Redact) -> ManifestLogged:
        """`declared` are the paths given with --input."""
        seen, self._declared = self._seen, set(declared)
        looks = Looks(seen, self._disk, self._own)
        found: list[AnyNeed] = [*self._code(), *self._folders(), *self._files(), *self._tests()]
        found += [*self._matches(looks), *looks.listings()]
        found += [*import_needs(seen, self._disk, self._own), *package_needs(seen, self._disk), *from_outputs]
        # Any content will do for what was only counted or measured: it is the newest writer's.
        inputs = dict.fromkeys(map(self._name, looks.counted_files()), "") | self._inputs
        found += produced_needs(inputs, self._ledger.history, self._snapshots, self._checkout)
        settled = {self._checkout.path(need.path) for need in found if self._implies_presence(need)}
        found += [*looks.existence(settled | self._covered | self._changed_by_run), *looks.links()]
        return _manifest(without_secrets(mark_private(found, self._checkout), redact), seen.test_names)

    def _implies_presence(self, need: AnyNeed) -> bool:
        """A folder that is searched may as well be missing as empty."""
        is_search = isinstance(need, needs.Listing | needs.Folder | needs.Imports)
        return os.path.isdir(self._checkout.path(need.path)) if is_search else not isinstance(need, needs.Produced)

    def _code(self) -> Iterator[AnyNeed]:
        modules, reach = self._seen.code.modules, self._seen.reach
        notice = Notice(
            [(module.outline, reach.functions[path]) for path, module in modules.items()], self._seen.test_names
        )
        for path, module in modules.items():
            name, content = self._name(path), self._seen.code.contents[path]
            self._inputs[name] = content_digest = digest(content)
            self._snapshots.keep(content_digest, content)
            yield code_need(name, content_digest, module.outline, reach.functions[path], path in reach.exposed, notice)
            yield from self._if_unsettled(path, stat_or_none(path))
        for path, use in self._seen.uses.items():
            if use.source and path not in modules and not use.own:
                yield needs.Unsettled(path=self._name(path))

    @cached_property
    def _read_paths(self) -> set[str]:
        read = {path for path, use in self._seen.uses.items() if use.read_at}
        notebooks = {path for path in read if path.endswith(".ipynb")}
        declared = set(filter(os.path.isfile, self._declared))
        return (read | self._seen.named_files | declared) - (self._own - notebooks) - self._session.our_streams

    def _files(self) -> Iterator[AnyNeed]:
        for path in sorted(self._read_paths - self._covered):
            with suppress(PermissionError):
                found, name = stat_or_none(path), self._name(path)
                if found and modes.S_ISREG(found.st_mode):
                    yield self._file(path, name, found)
                was_used = path in self._seen.uses or path in self._declared or self._seen.is_blind
                if was_used and (not found or modes.S_ISREG(found.st_mode)):
                    yield from self._if_unsettled(path, found)

    def _file(self, path: str, name: str, found: os.stat_result) -> AnyNeed:
        content_digest = self._disk.hasher.file(path, found)
        self._snapshots.keep_file(path, content_digest, found.st_size)
        if path not in self._written:
            self._inputs[name] = content_digest
        if name.endswith(".ipynb"):
            return needs.Notebook(content_digest, notebook_fingerprint(read_bytes(path)), path=name)
        return needs.File(content_digest, found.st_size, path=name)

    def _if_unsettled(self, path: str, found: os.stat_result | None) -> Iterator[AnyNeed]:
        if path not in self._changed_by_run and (not found or found.st_ctime_ns > self._session.started):
            use = self._seen.uses.get(path)
            # Linking to a file or changing its mode moves its ctime too.
            restamped = found and use and use.restamped and found.st_mtime_ns <= self._session.started
            if not (restamped or (found and use and use.downloaded)):
                yield needs.Unsettled(path=self._name(path))

    def _folders(self) -> Iterator[AnyNeed]:
        seen, top = self._seen, self._checkout.top
        read = self._read_paths
        for folder, patterns in input_folds(read, seen.places):
            yield from self._folder(needs.Folder(patterns, path=self._name(folder)), only=read)
        patterns_in: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for (folder, pattern), is_whole in seen.naming.groups.items() if seen.is_blind else ():
            # A folder that the run made held nothing for it to read.
            if not (folder in seen.uses and seen.uses[folder].own):
                patterns_in[folder, is_whole].add(pattern)
        for (folder, is_whole), named in sorted(patterns_in.items()):
            # The probe has seen whatever Python source was run.
            skipped = [kind for kind in ("*.py", *PROSE_PATTERNS) if not any(p.endswith(kind[1:]) for p in named)]
            yield from self._folder(needs.Folder(sorted(named), [] if is_whole else skipped, path=self._name(folder)))
        for folder in sorted(filter(os.path.isdir, self._declared)):
            yield from self._folder(needs.Folder(["*"], path=self._name(folder)))
        if seen.depends_on_everything:
            everything = needs.Folder(
                ["*"], ["*.md", "*.markdown", *STATE_FILES], path=self._name(top or self._checkout.root)
            )
            yield from self._folder(replace(everything, git_visible=bool(top), skips_outputs=True))

    def _folder(self, need: needs.Folder, only: set[str] | None = None) -> Iterator[AnyNeed]:
        """`only` are the files that were seen read. Without it, any of the folder's could have been."""
        need = replace(need, skipped=[*need.skipped, *self._seen.places.ignored_inside(need.path)])
        try:
            files, members = self._disk.files(need) or {}, self._disk.members(need) or {}
        except OSError:
            return
        folder = self._checkout.path(need.path).rstrip("/")
        paths = {name: f"{folder}/{as_path(name)}" for name in members}
        own = {name for name in members if paths[name] in self._own}
        if only is None and (own or need.skips_outputs):
            earlier = self._ledger.history.outputs()
            own |= {name for name in members if self._name(paths[name]) in earlier}
            need = replace(need, skips_outputs=True)
        kept = {name: members[name] for name in members if name not in own or (only and len(own) > MOST_LISTED)}
        for name in kept.keys() - own:
            if only is None or paths[name] in only:
                self._inputs[self._name(paths[name])] = kept[name]
                yield from self._if_unsettled(paths[name], files[name])
        self._covered.update(paths[name] for name in kept if only)
        if len(kept) > MOST_LISTED:
            self._snapshots.keep_members(members_digest(kept), kept)
        yield replace(
            need,
            digest=members_digest(kept),
            count=len(kept),
            private_entries=[] if need.git_visible else sample([*kept]),
            members=kept if len(kept) <= MOST_LISTED else None,
            own=sorted(own) if len(own) <= MOST_LISTED else [],
        )

    def _tests(self) -> Iterator[AnyNeed]:
        has_collectors = any(
            function.name == "pytest_collect_file"
            for module in self._seen.code.modules.values()
            for function in module.outline.functions.values()
        )
        for folder, files, skipped in sorted(self._seen.probe.facts["collected"]):
            if os.path.isdir(folder):
                names = ["*"] if has_collectors else [*files.split("\n"), "conftest.py"]
                patterns = [f"**/{os.path.basename(name)}" for name in names]
                need = needs.Folder(patterns, skipped.split("\n"), names_only=True, path=self._name(folder))
                yield from self._folder(need, only=set())

    def _matches(self, looks: Looks) -> Iterator[AnyNeed]:
        for folder, pattern in looks.deep_globs:
            yield from self._folder(needs.Folder([pattern], names_only=True, path=self._name(folder)), only=set())


def _manifest(found: list[AnyNeed], test_names: list[str]) -> ManifestLogged:
    encoded = {msgspec.json.encode(need): need for need in found}
    if sum(map(len, encoded)) > EVENT_BYTES * 0.9:
        # One event cannot hold every function's fingerprint, so source counts by its bytes.
        coarse = (
            needs.File(n.digest, 0, path=n.path, private=n.private) if isinstance(n, needs.Code) else n for n in found
        )
        encoded = {msgspec.json.encode(need): need for need in coarse}
    ordered = sorted(encoded, key=lambda line: (not isinstance(encoded[line], needs.Code), line))
    return ManifestLogged(
        digest(b"\n".join([*ordered, str(test_names).encode()])), [encoded[line] for line in ordered], test_names
    )
