"""`cockpit completion`. Each shell's script only asks this command, so it never goes out of date."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Annotated, Literal

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.cli.parser import COMMON_OPTIONS, flag
from glass_cockpit.operations.definition import Doc, Operation, Reply
from glass_cockpit.operations.table import OPERATIONS
from glass_cockpit.project.view import Project
lazy from glass_cockpit.project.cards import cards
lazy from glass_cockpit.research.lookup import LETTERS

# Where there is no candidate, each falls back on file names.
_SCRIPTS = {
    "bash": """\
_cockpit() {
    COMPREPLY=($(cockpit completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _cockpit cockpit""",
    "zsh": """\
_cockpit() {
    local -a found=(${(f)"$(cockpit completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (($#found)); then compadd -U -a found; else _files; fi
}
compdef _cockpit cockpit""",
    "fish": """\
function __cockpit_candidates
    set -l word (commandline -ct)
    set -g __cockpit_found (cockpit completion fish -- (commandline -opc)[2..] "$word" 2>/dev/null)
    set -q __cockpit_found[1]
end
complete -c cockpit -f -n __cockpit_candidates -a '$__cockpit_found'""",
}
# The words that an id follows, where that is not the name of its kind.
_KINDS_AFTER = {
    **dict.fromkeys(["accept", "retire", "rerun", "amend"], "claim"),
    **dict.fromkeys(["answer", "decisions", "brief"], "decision"),
    **dict.fromkeys(["runs", "verified"], "run"),
}


def completion(
    project: Project,
    shell: Annotated[Literal["bash", "zsh", "fish"], Doc("The shell.")],
    words: Annotated[Sequence[str], Doc("For the script: what has been typed, to be completed.", "WORD")] = (),
) -> Reply:
    """Print the script that completes commands, options and ids in a shell.

    Put `eval "$(cockpit completion bash)"` in ~/.bashrc, the same with zsh in ~/.zshrc after compinit, or
    `cockpit completion fish | source` in config.fish.
    """
    if not words:
        return Reply({"script": _SCRIPTS[shell]}, _SCRIPTS[shell].splitlines())
    *before, typed = words
    found = [word for word in _candidates(project, before, typed) if word.lower().startswith(typed.lower())]
    return Reply({"candidates": found}, found)


def _candidates(project: Project, before: list[str], typed: str) -> Iterable[str]:
    leading = list(takewhile(lambda word: not word.startswith("-"), before))
    names = [name.split() for name in OPERATIONS]
    following = [name[len(before)] for name in names if name[: len(before)] == before and name[len(before) :]]
    if following and not typed.startswith("-"):
        return dict.fromkeys(following)
    named = [name for name in names if leading[: len(name)] == name]
    # After `--`, and after `run`'s own options, the words are another program's.
    if not named or "--" in before or (leading[0] == "run" and leading[1:]):
        return ()
    return _arguments(project, OPERATIONS[" ".join(max(named))], before[-1], typed)


def _arguments(project: Project, operation: Operation, previous: str, typed: str) -> Iterable[str]:
    parameters = operation.parameters()
    options = {flag(parameter): parameter for parameter in parameters if not parameter.is_positional}
    if typed.startswith("-"):
        return [*options, *(usage.split()[0] for usage in COMMON_OPTIONS), "--help"]
    is_first = previous == operation.name.split()[-1]
    filled = options.get(previous) or next((p for p in parameters if p.is_positional and is_first), None)
    if filled and filled.choices:
        return filled.choices
    return _ids(project, "" if previous in ("run", "claim") else previous.removeprefix("--"), typed)


def _ids(project: Project, previous: str, typed: str) -> Iterable[str]:
    """Of the kind that the letter, or else the word before, asks for."""
    kinds = [kind for kind, letter in LETTERS.items() if typed.upper().startswith(f"{letter}-")]
    kinds = kinds or [kind for kind in LETTERS if kind == _KINDS_AFTER.get(previous, previous)]
    with suppress(CockpitError, OSError), project.hasher.hurrying(True):
        return [card.id for card in cards(project, kinds)] if kinds else ()
    return ()
