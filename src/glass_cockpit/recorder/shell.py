"""Shell scripts and Makefiles, read roughly: enough to list the commands in them and their words."""

import re
from collections.abc import Iterator, Mapping

_TOKEN = re.compile(
    r"""(?x)
      (?<!\S)\#[^\n]*
    | (?P<end>\$\(|[\n;|&()`])
    | (?P<redirect>[<>]+)
    | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\{[^}]*\}|\$(?!\()|[^\s;|&()`<>'"\\$])+)
    """
)
_VARIABLE = re.compile(r"\$\{(\w+)(?::?[-=]([^}]*))?[^}]*\}|\$(\w+|[@*<^])")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "while", "until", "!", "{", "export", "local", "readonly"})
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")


def shell_commands(script: str, variables: Mapping[str, str]) -> Iterator[list[str]]:
    """Each simple command's words, with `*` for what is computed. Values that are no argument follow a `:`."""
    known = dict(variables)
    words: list[str] = []
    redirected = False
    for token in _TOKEN.finditer(script.replace("\r\n", "\n").replace("\\\n", " ") + "\n"):
        if token["end"] and words:
            yield words
            words = []
        elif raw := token["word"]:
            for inner in _SUBSTITUTION.findall(raw):
                yield from shell_commands(inner, known)
            word = _expanded(raw, known)
            if redirected:
                yield [":", word]
            elif not words and (assigned := _ASSIGNMENT.fullmatch(word)):
                # A variable set twice could hold either value.
                twice = assigned[1] in known and assigned[1] not in variables
                known[assigned[1]] = "*" if twice else assigned[2]
                yield [":", word]
            elif words or word not in _KEYWORDS:
                words += [word] if raw[0] in "'\"" or "$" not in raw else word.split()
        redirected = bool(token["redirect"])


def _expanded(word: str, known: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        return known.get(found[1] or found[3]) or found[2] or "*"

    def unquoted(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1]
        return _VARIABLE.sub(value, _SUBSTITUTION.sub("*", found[2] or found[3] or found[4] or ""))

    return re.sub(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\]+)""", unquoted, word)


def makefile_as_shell(makefile: str) -> str:
    """Recipes become commands, variables assignments, and all else words after a `:`."""
    lines = []
    for line in re.sub(r"\$\((\w+)\)", r"${\1}", makefile.replace("\r\n", "\n").replace("\\\n", " ")).split("\n"):
        line = re.sub(r"\$\(shell ", "$(", line.replace("${MAKE}", "make").replace("$$", "$"))
        if line.startswith("\t"):
            lines.append(line.lstrip("\t @+-"))
        elif (assigned := re.match(r"(?:export +)?(\w+) *[:?+]*= *([^#]*)", line)) and "$(" not in line:
            lines.append(f'{assigned[1]}="{assigned[2].strip().replace(chr(34), "")}"')
        elif included := re.match(r"[-s]?include +(.*)", line):
            lines.append(f"make -f {included[1]}")
        else:
            lines.append(": " + re.sub(r"[:=,]", " ", line).replace("%", "*"))
    return "\n".join(lines)
