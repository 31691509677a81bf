"""Turning what was seen of a run into the list of what it depends on."""

import os
import stat as modes
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.files import ancestors, is_under, read_bytes, stat_or_none
from glass_cockpit.base.hashing import digest, short_digest
from glass_cockpit.base.limits import EVENT_BYTES
from glass_cockpit.evidence import needs
from glass_cockpit.evidence.checks import counted_entries, members_digest
from glass_cockpit.evidence.code_changes import code_need
from glass_cockpit.evidence.events import ManifestLogged
from glass_cockpit.evidence.folding import folds
from glass_cockpit.evidence.imported import import_needs, package_needs
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import AnyNeed
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.upstream import produced_needs
from glass_cockpit.evidence.visibility import mark_private
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.places import PROSE_PATTERNS
from glass_cockpit.recorder.session import Session
from glass_cockpit.source.notebook import notebook_fingerprint
from glass_cockpit.source.notice import Notice

_MOST_LISTED = 300
_SESSION_FILES = ("cockpit/state.json", "casp/state.json")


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
        made = {path for path, use in seen.uses.items() if use.removed or (use.own and not use.read_at)}
        self._own = written | made | session.our_streams
        self._inputs: dict[str, str] = {}
        """Each input's name and digest, to look for the runs that wrote them."""
        self._covered: set[str] = set()
        self._declared: set[str] = set()

    def build(self, declared: Sequence[str], from_outputs: Sequence[AnyNeed]) -> ManifestLogged:
        """`declared` are the paths given with --input."""
        seen, self._declared = self._seen, set(declared)
        found: list[AnyNeed] = [*self._code(), *self._folders(), *self._files(), *self._listings(), *self._tests()]
        found += [*import_needs(seen, self._disk, self._own), *package_needs(seen, self._disk), *from_outputs]
        found += produced_needs(self._inputs, self._ledger.history, self._snapshots, self._checkout)
        found += self._existence(found)
        return _manifest(mark_private(found, self._checkout), seen.test_names)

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

    def _read_paths(self) -> set[str]:
        read = {path for path, use in self._seen.uses.items() if use.read_at}
        notebooks = {path for path in read if path.endswith(".ipynb")}
        declared = set(filter(os.path.isfile, self._declared))
        return (read | self._seen.named_files | declared) - (self._own - notebooks) - self._session.our_streams

    def _files(self) -> Iterator[AnyNeed]:
        for path in sorted(self._read_paths() - self._covered):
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
            if not (found and use and use.restamped and found.st_mtime_ns <= self._session.started):
                yield needs.Unsettled(path=self._name(path))

    def _folders(self) -> Iterator[AnyNeed]:
        seen, top = self._seen, self._checkout.top
        read = self._read_paths()
        for folder, patterns in folds(read, seen.places):
            yield from self._folder(needs.Folder(patterns, path=self._name(folder)), only=read)
        patterns_in: dict[str, set[str]] = defaultdict(set)
        for folder, pattern in seen.naming.groups if seen.is_blind else ():
            patterns_in[folder].add(pattern)
        for folder, named in sorted(patterns_in.items()):
            # The probe has seen whatever Python source was run.
            skipped = [kind for kind in ("*.py", *PROSE_PATTERNS) if not any(p.endswith(kind[1:]) for p in named)]
            yield from self._folder(needs.Folder(sorted(named), skipped, path=self._name(folder)))
        for folder in sorted(filter(os.path.isdir, self._declared)):
            yield from self._folder(needs.Folder(["*"], path=self._name(folder)))
        if seen.depends_on_everything:
            everything = needs.Folder(
                ["*"], ["*.md", "*.markdown", *_SESSION_FILES], path=self._name(top or self._checkout.root)
            )
            yield from self._folder(replace(everything, git_visible=bool(top), skips_outputs=True))

    def _folder(self, need: needs.Folder, only: set[str] | None = None) -> Iterator[AnyNeed]:
        """`only` are the files that were seen read. Without it, any of the folder's could have been."""
        need = replace(need, skipped=[*need.skipped, *self._seen.places.ignored_inside(need.path)])
        try:
            files, members = self._disk.files(need) or {}, self._disk.members(need) or {}
        except OSError:
            return
        paths = {name: self._checkout.path(f"{need.path}/{name}") for name in members}
        own = {name for name in members if paths[name] in self._own}
        if only is None and (own or need.skips_outputs):
            earlier = self._ledger.history.outputs()
            own |= {name for name in members if self._name(paths[name]) in earlier}
            need = replace(need, skips_outputs=True)
        kept = {name: members[name] for name in members if name not in own or (only and len(own) > _MOST_LISTED)}
        for name in kept.keys() - own:
            if only is None or paths[name] in only:
                self._inputs[self._name(paths[name])] = kept[name]
                yield from self._if_unsettled(paths[name], files[name])
        self._covered.update(paths[name] for name in kept if only)
        if len(kept) > _MOST_LISTED:
            self._snapshots.keep_members(members_digest(kept), kept)
        yield replace(
            need,
            digest=members_digest(kept),
            count=len(kept),
            members=kept if len(kept) <= _MOST_LISTED else None,
            own=sorted(own) if len(own) <= _MOST_LISTED else [],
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

    def _listings(self) -> Iterator[AnyNeed]:
        seen = self._seen
        own_entries: dict[str, set[str]] = defaultdict(set)
        for path in self._own | {path for path, use in seen.uses.items() if use.made}:
            own_entries[os.path.dirname(path)].add(as_name(os.path.basename(path)))
        globs = sorted({part for pattern in seen.probe.values("pattern") for part in pattern.split("/")} - {""})
        listed = [(path, use) for path, use in seen.uses.items() if use.listed and not use.own]
        wanted = [(path, use.entries, globs if use.only_globbed else []) for path, use in listed]
        wanted += [(folder, None, [pattern]) for folder, pattern in seen.naming.wildcards]
        for path, entries, patterns in wanted:
            if (now := self._disk.entries(self._name(path))) is None or seen.places.is_shared_folder(path):
                continue
            own = sorted(own_entries[path]) if len(own_entries[path]) <= _MOST_LISTED else []
            there, name = {*now, *(entries or ())}, self._name(path)
            need = needs.Listing("", list(map(as_name, patterns)), seen.places.ignored_inside(name), path=name)
            need = replace(need, own=[entry for entry in own if entry in there])
            then = now if entries is None or len(own) < len(own_entries[path]) else map(as_name, entries)
            counted = counted_entries(need, then)
            short = len(counted) <= _MOST_LISTED and len(wanted) <= _MOST_LISTED
            yield replace(need, digest=short_digest("/".join(counted)), entries=counted if short else None)

    def _existence(self, others: Iterable[AnyNeed]) -> Iterator[AnyNeed]:
        """Paths that the run only asked about."""
        seen = self._seen
        settled = {self._checkout.path(need.path) for need in others} | self._own | self._covered | self._changed_by_run
        settled |= {up for folder in {*map(os.path.dirname, settled)} for up in [folder, *ancestors(folder)]}
        asked = {path: use.found for path, use in seen.uses.items() if (use.found or use.absent) and not use.made}
        asked |= {path: os.path.exists(path) for path in seen.naming.tested - asked.keys()}
        for path, was_there in asked.items():
            if path in settled or is_under(self._checkout.root, path):
                continue
            with suppress(PermissionError):
                found = stat_or_none(path)
                if not was_there:
                    yield needs.Absent(path=self._name(path))
                else:
                    size = found.st_size if found and modes.S_ISREG(found.st_mode) else None
                    yield needs.Found(size, path=self._name(path))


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
