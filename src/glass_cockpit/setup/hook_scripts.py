"""The lines that have git call Cockpit, in a shell script."""

import re
import shlex
from dataclasses import dataclass

from glass_cockpit.base.text import printable
from glass_cockpit.setup.blocks import Block

KEPT = ".before-cockpit"
NEW_SCRIPT = "#!/bin/sh\n# `cockpit init` made this file, and `cockpit uninstall` removes it.\n"

# Hooks find their job by their own name, and their helpers by their own folder. A mirror of the folder keeps both.
_CHAINING_SCRIPT = """\
#!/bin/sh
# Made by `cockpit init`. The hook that was here is now {hook}{kept}, and runs under its old name.
(
  hooks=$(CDPATH='' cd "$(dirname "$0")" && pwd -P)
  [ -x "$hooks/{hook}{kept}" ] || exit 0
  mirror=$(mktemp -d "$hooks.XXXXXX") || exit
  trap 'rm -rf "$mirror"' EXIT
  ln -s "$hooks"/* "$mirror" && ln -sf "$hooks/{hook}{kept}" "$mirror/{hook}" && "$mirror/{hook}" "$@"
) || exit
"""

# git gives the refs once, and the rest of the script may want them too.
_WITH_REFS = """\
cockpit_refs=$(cat)
if [ -n "$cockpit_refs" ]; then
  {call}
  exec <<COCKPIT_REFS
$cockpit_refs
COCKPIT_REFS
fi
"""

SHELL = re.compile(r"#!\s*(\S*/env\s+(-\S+\s+)*|\S*/)(ba|da|z|k|a)?sh\b.*\n")
# Before version 9, husky's line starts the script again.
_OPENING = re.compile(r"(#!.*\n)?(\s*\..*husky\.sh.*\n)?")


def chaining_script(hook: str) -> str:
    return _CHAINING_SCRIPT.format(hook=hook, kept=KEPT)


def guarded_call(hook: str, folder: str, arguments: str = "", feed: str = "") -> str:
    """Does nothing without Cockpit, or on a branch without the project. Another program's failure blocks nothing."""
    steps = [
        f"[ -d {shlex.quote(f'{folder}/.cockpit')} ]",
        "command -v cockpit >/dev/null",
        f"! {feed}cockpit hook {hook} {arguments}--repo {shlex.quote(folder)}",
        f"cockpit hook --help 2>/dev/null </dev/null | grep 'hook {hook}' >/dev/null",
    ]
    return f"if {' && '.join(steps)}; then exit 1; fi"


@dataclass(frozen=True)
class ScriptBlock(Block):
    """It goes first: before any formatter, `exit` or `exec`."""

    hook: str = ""
    blank: str = NEW_SCRIPT
    """What a new file starts as."""
    is_program = True

    def remove(self, text: str) -> str:
        rest = super().remove(text)
        return "" if rest != text and rest in (NEW_SCRIPT, chaining_script(self.hook)) else rest

    def _place(self, text: str) -> str:
        text = text or self.blank
        opening = _OPENING.match(text)
        spot = opening.end() if opening else 0
        return text[:spot] + self.snippet() + text[spot:]

    def _close_gap(self, before: str, after: str) -> str:
        return before + after


def script_block(path: str, hook: str, folder: str, blank: str = NEW_SCRIPT) -> ScriptBlock:
    """`folder` is the project's, from the top of the work tree, where git runs its hooks."""
    if hook == "pre-push":
        body = _WITH_REFS.format(call=guarded_call(hook, folder, '"$1" "$2" ', "printf '%s\\n' \"$cockpit_refs\" | "))
    else:
        body = guarded_call(hook, folder) + "\n"
    return ScriptBlock(path, body, printable(folder), hook, blank)
