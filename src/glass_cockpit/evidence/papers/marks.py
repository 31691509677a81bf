"""Finding the comments that cite claims in a document, each with the text that it is about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
LATEX = (".tex", ".ltx", ".latex")
SIGN = rb"(?i)cockpit\s*:\s*(?:[a-z]-\w|(?=[a-z]*\d)\w{8}\b)"

_IDS = r"(?i)\bcockpit\s*:\s*((?:[a-z]-\w+|(?=[a-z]*\d)\w{8}\b)(?:[\s,;]+C-\w+)*)"
_FENCED = r"(?ms)^[ \t>]*(?:[-*+] +|\d+[.)] +)?(?:(`{3,})[^`\n]*$|(~{3,})).*?(?:^[ \t>]*(?:\1`*|\2~*)[ \t]*$|\Z)"
_CODE_OR_COMMENT = r"(?s)(?<![`\\])(`+)(?!`)(?:(?!\n\n).)+?(?<!`)\1(?!`)|<!--.*?(?:-->|\Z)"
_UNSEEN_MARKDOWN = r"(?s)<!--.*?-->|\]\([^)\n]*\)|\[[\^@][^\]\n]*\]|</?[A-Za-z][^<>]*>|https?://[^\s|]+"
# The last group is what stays: a `\begin{comment}` that is itself commented out hides nothing.
_VERBATIM = r"(?s)\\begin\{(verbatim\*?|lstlisting|minted|comment)\}(?:(?!\\begin\{\1\}).)*?\\end\{\1\}"
_VERBATIM += r"|\\verb(\W)[^\n]*?\2|\\(?:url|href)\{[^{}\n]*\}|(\\[\\%]|%[^\n]*)"
_UNSEEN_LATEX = r"""(?x)
    \\(?:\w*ref|\w*cite\w*|label|includegraphics|multirow|multicolumn|c(?:mid)?(?:rule|line)|[hv]space|\w*color)\*?
    (?:\[[^\[\]]*\]|\([^()]*\))*\{[^}]{0,1000}\} | \\\\\[[^\[\]]*\]"""


class Mark(NamedTuple):
    line: int
    claims: list[str]
    """As they were typed."""
    text: str
    binds_nearest: bool
    """Otherwise the claims take numbers of the text in order."""


def is_document(path: str) -> bool:
    return path.lower().endswith(MARKDOWN + LATEX)


def marks_in(path: str, content: bytes) -> Iterator[Mark]:
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace"))
    return _in_latex(text) if path.lower().endswith(LATEX) else _in_markdown(text)


def _in_markdown(text: str) -> Iterator[Mark]:
    """A comment in code is an example. One that was wrapped onto a new line still belongs to its paragraph."""
    text, line, counted = re.sub(_FENCED, _only_line_ends, text), 1, 0
    for found in re.finditer(_CODE_OR_COMMENT, text):
        if not found[1] and (claims := _claims(found[0])):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            paragraph = text[max(0, counted - 2000) : counted]
            seen = re.sub(_UNSEEN_MARKDOWN, " ", re.split(r"\n[ \t]*\n", paragraph)[-1].replace("<sup>", "^"))
            *above, last = seen.split("\n")
            before = last if re.search(r"\w|\|", last) else " ".join([*above[-1:], last])
            yield Mark(line, claims, re.sub(r"\A[\s>]*\d+[.)]\s", "", before), True)


def _in_latex(text: str) -> Iterator[Mark]:
    text = re.sub(_VERBATIM, lambda found: found[3] or _only_line_ends(found), text)
    for number, line in enumerate(text.split("\n"), 1):
        if "%" in line and (parts := re.fullmatch(r"((?:[^\\%]|\\.)*+)%(.*)", line)) and (claims := _claims(parts[2])):
            is_commented_out = not parts[1].strip() and not re.match(r"(?i)[\s%]*cockpit", parts[2])
            if not is_commented_out:
                yield Mark(number, claims, re.sub(_UNSEEN_LATEX, " ", parts[1]), False)


def _claims(comment: str) -> list[str]:
    return [typed for listed in re.findall(_IDS, comment) for typed in re.split(r"[\s,;]+", listed)]


def _only_line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
