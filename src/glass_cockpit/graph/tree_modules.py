"""Which of a project's files an import means, in each of tree-sitter's families."""

import os
import re
from collections import defaultdict
from collections.abc import Collection

from glass_cockpit.base.files import ancestors


class Modules:
    """`paths` are those of one family."""

    def __init__(self, family: str, paths: Collection[str]) -> None:
        self._find = {"script": self._script, "go": self._go, "rust": self._rust, "shell": self._shell}[family]
        self.folders: dict[str, list[str]] = defaultdict(list)
        self._stems: dict[str, str] = {}
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths, key=lambda path: path.endswith(".d.ts")):
            folder, file = os.path.split(path)
            self.folders[folder].append(path)
            self._names[file].append(path)
            self._stems.setdefault(_without_suffix(path), path)
        for path in paths:
            if _without_suffix(os.path.basename(path)) in ("index", "mod", "lib", "main"):
                self._stems.setdefault(os.path.dirname(path) or ".", path)

    def find(self, importer: str, module: str) -> tuple[list[str], str]:
        """The module's files, and what is left of the path, where that goes on to a name in it."""
        return self._find(importer, module)

    def _first(self, stems: list[str]) -> list[str]:
        return [self._stems[stem] for stem in map(os.path.normpath, stems) if stem in self._stems][:1]

    def _script(self, importer: str, module: str) -> tuple[list[str], str]:
        # TypeScript imports `a.ts` as `./a.js`, and `@/` and `~/` commonly stand for the source folder.
        module = _without_suffix(module)
        if module.startswith(("@/", "~/")):
            roots = [os.path.join(up, inner) for up in [*ancestors(importer), ""] for inner in ("src", "")]
            return self._first([os.path.join(root, module[2:]) for root in roots]), ""
        return self._first([os.path.join(os.path.dirname(importer), module)]) if module[:1] == "." else [], ""

    def _go(self, importer: str, module: str) -> tuple[list[str], str]:
        """A package is a folder, whose path ends the import's. The root's package has no such ending to go by."""
        parts = module.split("/")
        endings = ["/".join(parts[start:]) for start in range(1, len(parts))]
        nearby = [os.path.join(up, ending) for ending in endings for up in [*ancestors(importer), ""]]
        root = [""] if "." in parts[0] and os.path.dirname(importer) else []
        folder = next((folder for folder in [*nearby, *root] if folder in self.folders), None)
        return [] if folder is None else [path for path in self.folders[folder] if not path.endswith("_test.go")], ""

    def _rust(self, importer: str, module: str) -> tuple[list[str], str]:
        parts, own = module.split("::"), re.sub(r"/?\b(mod|lib|main)\.rs$|\.rs$", "", importer)
        crates = [up for up in [*ancestors(importer), ""] if {"lib.rs", "main.rs"} & self._held(up)][:1]
        if parts[0] in ("crate", "self", "super"):
            roots = crates if parts[0] == "crate" else [os.path.join(own, *[".."] * parts.count("super"))]
            starts = [(root, [part for part in parts if part not in ("crate", "self", "super")], 0) for root in roots]
        else:
            # Another crate of the project, such as the library beside a test, goes by a name that no file has.
            libraries = [os.path.dirname(path) for path in self._names["lib.rs"] if parts[0] not in ("std", "core")]
            starts = [(root, parts, 1) for root in (own, os.path.dirname(importer))]
            starts += [(root, parts[1:], 0) for root in libraries if _may_be_crate(root, parts[0])]
        for root, names, fewest in starts:
            for length in range(len(names), fewest - 1, -1):
                if found := self._first([os.path.join(root, *names[:length])]):
                    return found, ".".join(names[length:]).removesuffix("*")
        return [], ""

    def _held(self, folder: str) -> set[str]:
        return set(map(os.path.basename, self.folders.get(folder, ())))

    def _shell(self, importer: str, module: str) -> tuple[list[str], str]:
        """The start of the path is often computed, so the file is found by its end."""
        beside = os.path.normpath(os.path.join(os.path.dirname(importer), module))
        named = self._names.get(os.path.basename(module), [])
        return sorted(named, key=lambda path: (path != beside, not module.endswith(path)))[:1], ""


def _may_be_crate(source_folder: str, name: str) -> bool:
    return os.path.basename(os.path.dirname(source_folder)).replace("-", "_") in ("", name)


def _without_suffix(path: str) -> str:
    return re.sub(r"(\.d)?\.([cm]?[jt]sx?|rs)$", "", path)
