"""Which files an import statement could load."""

import os
from collections.abc import Iterable, Iterator, Sequence

from glass_cockpit.source.outline import Import, Mentions


def module_name(path: str) -> str:
    """The last part of the name that a file is imported by."""
    folder, file = os.path.split(path)
    return os.path.basename(folder) if file == "__init__.py" else file.partition(".")[0]


def imported_names(imports: Iterable[Import]) -> set[str]:
    """Every word of these imports that could be a module's name."""
    return {word for found in imports for word in [*found.module.split("."), *found.names]}


def folders_put_on_path(mentions: Mentions, path: str, working_folder: str) -> list[str]:
    """Where code that changes `sys.path` could be pointing it: near its file, or at a folder that it names."""
    if not ({"sys", "path"} <= mentions.used or "addsitedir" in mentions.used):
        return []
    beside = os.path.dirname(path) or working_folder
    bases = [working_folder, beside, os.path.dirname(beside)]
    names = ["", *sorted(text.removeprefix("*/") for text in mentions.strings | mentions.import_folders)]
    return [
        os.path.normpath(folder)
        for name in names
        for base in bases
        if os.path.isdir(folder := os.path.join(base, name))
    ]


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
