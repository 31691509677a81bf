"""Putting what the three observers saw into one account of a run."""

import os
from collections.abc import Mapping, Sequence

from glass_cockpit.recorder import programs
from glass_cockpit.recorder.code import LoadedCode
from glass_cockpit.recorder.named import Naming, is_settings
from glass_cockpit.recorder.places import Places, is_lock
from glass_cockpit.recorder.probe_trace import ProbeTrace
from glass_cockpit.recorder.strace import StraceLog
from glass_cockpit.recorder.uses import Sighting, Use, gather_uses
from glass_cockpit.recorder.variables import named_variables
from glass_cockpit.source.library import Library

# Packages with native code that leave opening files to Python, where the probe sees it.
_OPENS_THROUGH_PYTHON = frozenset({
    *("stdlib", "numpy", "scipy", "sklearn", "yaml", "markupsafe", "coverage", "regex", "pydantic_core", "msgspec"),
    *("charset_normalizer", "orjson", "ujson", "rpds", "tomli", "psutil", "blake3", "threadpoolctl", "kiwisolver"),
})  # fmt: skip
_OPENS = frozenset({"read", "source", "listing", "globbed", "update", "prior", "remove"})
_ASKS_IF_THERE = frozenset({"exists", "isfile", "isdir", "is_file", "is_dir", "getsize", "FileNotFoundError"})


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
        self.arguments = Naming(places, environment)
        for word in command[1:]:
            self.arguments.name(word, [folder])

        self.code = LoadedCode(probe, self.uses, places, library)
        self.code.add_unprobed(self.naming.entries, saw_every_open=bool(strace and not strace.has_unprobed_python))
        self.reach, self.test_names = self.code.reach(
            self.naming.entries, self.naming.words | self._words_in_settings()
        )
        self.keys = {key for _, mentions in self.reach.mentions for key in mentions.keys}
        self.fetched = {key for _, mentions in self.reach.mentions for key in mentions.fetched}
        used = {name for _, mentions in self.reach.mentions for name in mentions.used}
        self.variables = named_variables(environment, used | self.naming.words)

        self.is_blind = self._python_is_blind() or (not strace and bool(self._other_programs()))
        """Whether the run could have opened a file unseen."""
        if self._python_is_blind():
            self._name_in_code()
        self.depends_on_everything = not strace and self._finds_its_own_inputs()

    @property
    def observers(self) -> list[str]:
        had = {"probe": bool(self.probe.facts["python"]), "strace": bool(self._strace), "named": True}
        return [name for name, present in had.items() if present]

    @property
    def named_files(self) -> set[str]:
        """Files that count though nobody saw them opened. Source that ran counts as code."""
        given = self.arguments.files & self.naming.files
        return (self.naming.files if self.is_blind else given) - (self.code.modules.keys() - self._named_as_data)

    def _gather(self, sightings: list[Sighting]) -> dict[str, Use]:
        self.packages = set(self.probe.facts["package"])
        """Each `site-packages` folder and top-level name that was imported from."""
        if self._strace:
            self.packages |= self._strace.unprobed_packages()
            opened = {seen.path for seen in sightings if seen.kind in _OPENS}
            opened.update(*map(self.probe.values, ("noise", "watched", "unwatched", "entry")))
            sightings += self._strace.sightings(opened, tested=self.probe.values("idle"))
        uses = gather_uses(_one_name_a_file(sightings, self.places))
        self.places.exclude_temporary(path for path, use in uses.items() if use.written_at or use.made)
        return {
            path: use
            for path, use in uses.items()
            if self.places.matters(path) and not ((use.written_at or use.touched) and is_lock(path))
        }

    def _name_commands(self, command: Sequence[str]) -> Naming:
        naming = Naming(self.places, self._environment)
        naming.command(command, self._folder)
        for folder, probed, *words in sorted(self.probe.facts["spawn"]):
            if words:
                naming.command(words, folder, bool(probed))
        # `cat model.py` reads as data what Python runs as code. strace would have seen that.
        self._named_as_data = set() if self._strace or not self._other_programs(naming) else set(naming.files)
        return naming

    def _words_in_settings(self) -> set[str]:
        """A framework may call a function that only its settings name."""
        if all(module.watched for module in self.code.modules.values()):
            return set()
        naming = Naming(self.places, self._environment)
        for path in self._settings_read():
            naming.read_words(path)
        return naming.words

    def _settings_read(self) -> list[str]:
        return [path for path, use in self.uses.items() if use.read_at and is_settings(path)][:100]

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
        return bool(self.probe.values("native") - _OPENS_THROUGH_PYTHON or others - programs.REPORTERS)

    def _name_in_code(self) -> None:
        for path, mentions in self.reach.mentions:
            beside = os.path.dirname(path) or self._folder
            folders = [self._folder, beside, os.path.dirname(beside)] if "__file__" in mentions.used else [self._folder]
            for text in mentions.strings:
                self.naming.name(text, [*folders, beside] if text.startswith("*/") else folders, prose=False)
            if path in self.code.unprobed and mentions.used & _ASKS_IF_THERE:
                self.naming.test_file_names(mentions.strings, folders)
        for value in self.variables.values():
            self.naming.name(value, [self._folder] if ":" not in value else [], prose=False)
        for path in self._settings_read():
            self.naming.scan(path, self._folder)

    def _finds_its_own_inputs(self) -> bool:
        imports_by_computed_name = any(
            path in self.code.unprobed and ("modules" in mentions.reflection or mentions.used & {"listdir", "iterdir"})
            for path, mentions in self.reach.mentions
        )
        return bool(self.naming.self_reliant & self._other_programs()) or imports_by_computed_name


def _one_name_a_file(sightings: list[Sighting], places: Places) -> list[Sighting]:
    """Drops what cannot matter, and spells paths that reach the project through a link from its real root."""
    kept = []
    for seen in sightings:
        if seen.kind == "rename":
            kept.append(seen._replace(path=places.respell(seen.path), details=(places.respell(seen.details[0]),)))
        elif places.matters(seen.path) and not (seen.kind in ("found", "absent") and places.is_search(seen.path)):
            kept.append(seen if (path := places.respell(seen.path)) is seen.path else seen._replace(path=path))
    return kept
