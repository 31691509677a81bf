"""Which files an import statement could load."""

import os
from collections.abc import Iterable, Iterator, Sequence

from glass_cockpit.source.outline import Import


def module_name(path: str) -> str:
    """The last part of the name that a file is imported by."""
    folder, file = os.path.split(path)
    return os.path.basename(folder) if file == "__init__.py" else file.partition(".")[0]


def imported_names(imports: Iterable[Import]) -> set[str]:
    """Every word of these imports that could be a module's name."""
    return {word for found in imports for word in [*found.module.split("."), *found.names]}


def candidate_files(found: Import, importer: str, search_path: Sequence[str]) -> Iterator[str]:
    """Each file that the import would load if it were there: the module, its packages and its submodules."""
    if found.level:
        search_path = [os.path.normpath(os.path.join(importer, *[".."] * found.level))]
    parts = [part for part in found.module.split(".") if part]
    modules = [parts[: end + 1] for end in range(len(parts))] + [[*parts, name] for name in found.names if name != "*"]
    for folder in search_path:
        for module in modules:
            stem = os.path.join(folder, *module)
            yield from (f"{stem}/__init__.py", f"{stem}.py")
