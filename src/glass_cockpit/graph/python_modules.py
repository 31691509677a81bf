"""Which of a project's files an import means, with no interpreter to ask."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable

from glass_cockpit.base.files import ancestors, is_under


class Modules:
    """A module is named by its stem: its file's path without `.py`, or its folder's."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.files: dict[str, str] = {}
        packages = set()
        for path in paths:
            folder, file = os.path.split(path)
            if file == "__init__.py":
                packages.add(folder)
                self.files[folder] = path
            else:
                self.files.setdefault(path.removesuffix(".py"), path)
        self.stems = {*self.files, *(folder for stem in self.files for folder in ancestors(stem))}
        self._roots: dict[str, list[str]] = defaultdict(list)
        for stem in sorted(self.stems):
            for root in [*ancestors(stem), ""]:
                if root not in packages or not root:
                    self._roots[stem[len(root) :].lstrip("/")].append(root)

    def find(self, importer: str, level: int, name: str) -> str | None:
        """`name` has slashes for dots. None for a module from elsewhere."""
        folder = os.path.dirname(importer)
        if level:
            stem = os.path.normpath(os.path.join(folder, *[".."] * (level - 1), name))
            return "" if stem == "." else stem if stem in self.stems else None
        is_standard = name.partition("/")[0] in sys.stdlib_module_names
        roots = self._roots.get(name, [])
        above = [root for root in roots if root == folder or (not is_standard and (not root or is_under(folder, root)))]
        # A script finds its neighbours even inside a package. Other roots are `src/`, or were put on `sys.path`.
        others = [] if is_standard else [folder, *sorted(roots, key=lambda root: -_shared(root, folder))]
        stems = [os.path.join(root, name) for root in [*sorted(above, key=len, reverse=True), *others]]
        stems = [stem for stem in stems if self.files.get(stem) != importer]
        namespaces = (os.path.join(root, name) for root in roots if root in above or os.path.basename(root) == "src")
        return next((stem for stem in stems if stem in self.files), None) or next(namespaces, None)


def _shared(one: str, other: str) -> int:
    return len(os.path.commonpath([one, other]))
