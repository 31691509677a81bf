"""Putting what the three observers saw into one account of a run."""

import os
from collections.abc import Callable, Mapping, Sequence

from glass_cockpit.recorder import programs, unseen
from glass_cockpit.recorder.code import LoadedCode
from glass_cockpit.recorder.commands import CommandReader
from glass_cockpit.recorder.named import SCRIPTS, Group, Naming, Reader, is_list, is_settings, split_pattern
from glass_cockpit.recorder.places import Places, is_download, is_lock
from glass_cockpit.recorder.probe_trace import ProbeTrace
from glass_cockpit.recorder.strace_log import StraceLog
from glass_cockpit.recorder.uses import Sighting, Use, gather_uses
from glass_cockpit.recorder.variables import named_variables, unset_variables
from glass_cockpit.source.library import Library

_OPENS = frozenset({"read", "source", "listing", "globbed", "update", "prior", "remove"})
_LISTS = frozenset({"listdir", "iterdir", "scandir", "walk"})
_MOST_SCANNED = 100


class Observation:
    """What a run used and wrote. Named paths count as far as the other two observers could have missed something."""

    def __init__(
        self,
        command: Sequence[str],
        folder: str,
        environment: Mapping[str, str],
        probe: ProbeTrace,
        strace: StraceLog | None,
        given: list[Sighting],
        places: Places,
        library: Library,
    ) -> None:
        self.probe, self.places, self._strace, self._folder = probe, places, strace, folder
        self._environment = environment
        places.exclude_interpreters(prefix for _, _, *prefixes in probe.facts["python"] for prefix in prefixes)
        self.uses = self._gather([*given, *probe.sightings])
        self.naming = self._name_commands(command)
        self.arguments = Naming(places)
        for word in command[1:]:
            self.arguments.name(word, [folder])

        self.code = LoadedCode(probe, self.uses, places, library)
        self.code.add_unprobed(self.naming.entries, saw_every_open=bool(strace and not strace.has_unprobed_python))
        self.reach, self.test_names = self.code.reach(
            self.naming.entries, self.naming.words | self._words_in_settings()
        )
        self.keys = {key for _, mentions in self.reach.mentions for key in mentions.keys}
        self.fetched = {key for _, mentions in self.reach.mentions for key in mentions.fetched}
        self.used = {name for _, mentions in self.reach.mentions for name in mentions.used}
        self.variables = named_variables(environment, self.used | self.naming.words)
        self.unset = unset_variables(environment, self.used | self.naming.words)

        self.is_blind = self._python_is_blind() or (not strace and bool(self._other_programs()))
        """Whether the run could have opened a file unseen."""
        if self._python_is_blind():
            self._name_in_code()
        if any(path in self.code.unprobed and mentions.used & _LISTS for path, mentions in self.reach.mentions):
            self._take_searches_as_listings()
        self.depends_on_everything = not strace and self._finds_its_own_inputs()

    @property
    def observers(self) -> list[str]:
        had = {"probe": bool(self.probe.facts["python"]), "strace": bool(self._strace), "named": True}
        return [name for name, present in had.items() if present]

    @property
    def named_files(self) -> set[str]:
        """Files that count though nobody saw them opened. Source that ran counts as code."""
        given = self.arguments.files & self.naming.files
        named = (self.naming.files if self.is_blind else given) | self._behind_made_files()
        return named - (self.code.modules.keys() - self._named_as_data)

    @property
    def globs(self) -> set[Group]:
        """The patterns that Python or a shell may have matched against a listing."""
        patterns = (os.path.normpath(os.path.join(folder, pattern)) for folder, pattern in self.probe.facts["pattern"])
        groups = {group for pattern in patterns if (group := split_pattern(pattern))}
        groups |= {group for group in self.naming.groups if group[1] != "*"}
        return {(os.path.dirname(self.places.respell(f"{folder}/*")), pattern) for folder, pattern in groups}

    def _behind_made_files(self) -> set[str]:
        """`make` only looks at the sources of a file that is up to date, and would have made it anew."""
        needed, found = self.naming.prerequisites, set[str]()
        read = {path for path, use in self.uses.items() if use.read_at}
        made = read & needed.keys()
        while made := {source for path in made for source in needed.get(path, ())} - found:
            found |= made
        return {path for path in found if os.path.isfile(path) and self.places.matters(path)}

    def _gather(self, sightings: list[Sighting]) -> dict[str, Use]:
        self.packages = set(self.probe.facts["package"])
        """Each `site-packages` folder and top-level name that was imported from."""
        if self._strace:
            self.packages |= self._strace.unprobed_packages()
            opened = {seen.path for seen in sightings if seen.kind in _OPENS}
            unmatched = {seen.path for seen in sightings if seen.kind == "unmatched"}
            opened.update(*map(self.probe.values, ("noise", "watched", "unwatched", "entry")))
            sightings += self._strace.sightings(opened, tested=self.probe.values("idle") | unmatched)
        uses = gather_uses(_one_name_a_file(sightings, self.places))
        self.places.exclude_temporary(path for path, use in uses.items() if use.written_at or use.made)
        return {
            path: use.as_download() if use.written_at and is_download(path) and os.path.isfile(path) else use
            for path, use in uses.items()
            if self.places.matters(path) and not ((use.written_at or use.touched) and is_lock(path))
        }

    def _name_commands(self, command: Sequence[str]) -> Naming:
        naming = Naming(self.places)
        reader = CommandReader(naming, self.places, self._environment)
        reader.read(command, self._folder)
        for folder, python_path, *words in sorted(self.probe.facts["spawn"]):
            if words:
                reader.read(words, folder, python_path)
        for folder, *_ in self.probe.facts["collected"]:
            # The probe knows what pytest takes from a folder that it is given.
            naming.groups.pop((folder, "*"), None)
        # strace shows which scripts were read, and not what those tested for.
        for path in self._read(lambda path: path.lower().endswith((".sh", *SCRIPTS))) if self._strace else ():
            if "/node_modules/" in path or path in naming.files:
                continue
            reader.read(["sh", path], self._folder) if path.endswith(".sh") else naming.scan(path, self._folder)
        # `cat model.py` reads as data what Python runs as code. strace would have seen that.
        self._named_as_data = set() if self._strace or not self._other_programs(naming) else set(naming.files)
        return naming

    def _words_in_settings(self) -> set[str]:
        """A framework may call a function that only its settings name."""
        if all(module.watched for module in self.code.modules.values()):
            return set()
        naming = Naming(self.places)
        for path in self._read(is_settings):
            naming.read_words(path)
        return naming.words

    def _read(self, is_wanted: Callable[[str], bool]) -> list[str]:
        return [path for path, use in self.uses.items() if use.read_at and is_wanted(path)][:_MOST_SCANNED]

    def _other_programs(self, naming: Naming | None = None) -> set[str]:
        started = {programs.program_name(script) for _, script, *_ in self.probe.facts["python"]}
        return {name for name in (naming or self.naming).programs - started if not programs.is_python(name)}

    def _python_is_blind(self) -> bool:
        ran = self._strace.programs if self._strace else self.naming.programs
        if self.probe.facts["served"] or ran & programs.DELEGATES or self.code.unprobed:
            return True
        if self._strace:
            return self._strace.has_unprobed_python
        spawned = {programs.program_name(words[0]) for _, _, *words in self.probe.facts["spawn"] if words}
        others = spawned & self._other_programs()
        loaded = [module.outline.mentions for module in self.code.modules.values()]
        code = [*loaded, *(mentions for _, mentions in self.reach.mentions)]
        return unseen.has_native_readers(self.probe.facts["native"], code) or bool(others - programs.REPORTERS)

    def _name_in_code(self) -> None:
        current = [self._folder, *sorted(self.probe.values("chdir"))[:8]]
        for path, mentions in self.reach.mentions:
            reader = Reader.UNSEEN if path in self.code.unprobed else Reader.LIBRARY
            unseen.name_mentions(self.naming, mentions, os.path.dirname(path) or self._folder, current, reader)
        for value in self.variables.values():
            if ":" not in value:
                self.naming.name(value, [self._folder], Reader.LIBRARY)
        for path in [*self._read(is_settings), *self._read(is_list)]:
            self.naming.scan(path, self._folder)
        self.naming.files.update(filter(self.places.matters, unseen.looked_at(self.uses, self.globs)))

    def _take_searches_as_listings(self) -> None:
        """strace cannot tell the import system's listings from the program's, so all of them count."""
        for use in self.uses.values():
            use.listed |= use.searched

    def _finds_its_own_inputs(self) -> bool:
        imports_by_computed_name = any(
            path in self.code.unprobed and ("modules" in mentions.reflection or mentions.used & _LISTS)
            for path, mentions in self.reach.mentions
        )
        return bool(self.naming.self_reliant & self._other_programs()) or imports_by_computed_name


def _one_name_a_file(sightings: list[Sighting], places: Places) -> list[Sighting]:
    """Drops what cannot matter, and spells paths that reach the project through a link from its real root."""
    kept = []
    for seen in sightings:
        if seen.kind in ("rename", "symlink"):
            kept.append(seen._replace(path=places.respell(seen.path), details=(places.respell(seen.details[0]),)))
        elif places.matters(seen.path) and not (seen.kind in ("found", "absent") and places.is_search(seen.path)):
            kept.append(seen if (path := places.respell(seen.path)) is seen.path else seen._replace(path=path))
    return kept
