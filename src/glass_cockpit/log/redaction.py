"""Keeping secrets and home folders out of text that will be committed."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from glass_cockpit.base.text import storable

MASK = "[redacted]"

_SECRET_ENDINGS = ("secret", "password", "passwd", "passphrase", "apikey", "credential", "credentials", "authorization")
_SECRET_WORDS = {"secrets", "pass", "pwd", "auth", "cookie", "bearer", "pat", "dsn", "webhook", "pw", "passwords"}
_OPENS_A_SERVICE = r"(?i)api|access|secret|private|auth|licen|ssh|crypt|sign|client|openai|anthropic|wandb|aws"
# `--max-token`, `--sort-key` and `--password-file` hold no secret, and they tell recipes apart.
_PLAIN_BEFORE = {"max", "min", "num", "n", "per", "eos", "bos", "pad", "unk", "sep", "mask", "cls", "stop", "sort"}
_PLAIN_BEFORE |= {"group", "primary", "label", "text", "input", "output", "metric", "join", "answer", "public", "no"}
_PLAIN_LAST = {"file", "path", "dir", "sock", "limit", "budget", "count", "len", "length", "size", "dim", "rate"}
_PLAIN_LAST |= {"name", "type", "mode", "k", "column", "col", "field", "index", "acc", "accuracy", "loss"}

# Kept as text, and compiled by `re` on first use: most commands never redact.
_TOKEN_SHAPES = r"""(?x)
    -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----[\s\S]*?(?:-----END[A-Z\ ]*-----|\Z)
  | (?<![A-Za-z0-9])(?:
        (?:sk|rk)[-_](?:live|test|ant|proj)[-_][\w-]{10,} | sk-[\w-]{16,} | (?:gh[pousr]|hf|npm|gsk|r8)_\w{16,}
      | (?:github_pat_|glpat-|pypi-|xai-|ya29\.|AIza|SG\.)[\w.-]{20,} | x(?:ox[a-z]|app)-[\w-]{10,}
      | A[KS]IA[A-Z0-9]{16} | eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*)
  | (?<=hooks\.slack\.com/services/)[\w/]+
"""
_URL_CREDENTIALS = r"(?<=://)(?:[^\s/:'\"]*:(?!\d+/)[^\s'\"]+|[^\s/'\"]+)(?=@)"
_SCHEME_CREDENTIALS = r"(?i)(?:\bbearer|authorization\W{1,4}(?:basic|token))\s+([^\s'\"]{6,})"
_VALUE = r"""(b?\\*"[^"\n]*"|b?'[^'\n]*'|[^\s'"&;]+)"""
_ASSIGNED = rf"""(?<![\w.-])(?=([\w.-]{{1,80}})\\*["']?[ \t]*[=:][ \t]*{_VALUE})"""
_FLAGGED = rf"""(?<![\w-])(?=(--?[\w.-]{{1,80}})(?:["'],)?[ \t]+(?!--){_VALUE})"""
_USER_FLAG = r"(?<![\w-])(?:-u|--user)[ =]+[^\s:]+:([^\s'\"]+)"


def is_secret_name(name: str) -> bool:
    """Judged by words, so that `HF_TOKEN` and `apiKey` are secret while `max_tokens` and `keyword` are not."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    if not words or words[-1] in _PLAIN_LAST or name in ("PWD", "OLDPWD", "pass", "PASS"):
        return False
    return any(
        word.endswith(_SECRET_ENDINGS)
        or (word in _SECRET_WORDS and word == words[-1])
        or ((word.endswith(("token", "accesskey", "secretkey")) or word == "key") and before not in _PLAIN_BEFORE)
        for before, word in pairwise(["", *words])
    )


def is_secret(name: str, value: str) -> bool:
    """`--task-key math` picks a task. Masking it would make two experiments one recipe."""
    if not is_secret_name(name):
        return name.lower().endswith("keys") and bool(re.search(_OPENS_A_SERVICE, name))
    picks_an_item = name.lower().endswith("key") and not re.search(_OPENS_A_SERVICE, name)
    return not (picks_an_item and re.fullmatch(r"[a-z_.]{1,12}\d{0,2}|\d{1,4}", value.strip("'\"")))


class Redactor:
    """Knows the secret values in an environment and a command, and masks them wherever they turn up."""

    def __init__(self, environment: Mapping[str, str], command: Sequence[str] = (), home: str = "") -> None:
        values = [value for name, value in environment.items() if is_secret(name, value) or name == "PASS"]
        values += [command[place][start:] for place, start in _secret_places(command).items()]
        for text in [*command, *(value for value in environment.values() if "://" in value)]:
            values += [part for start, end in _secret_spans(text) for part in _with_password(text[start:end])]
        lines = {line.strip("'\" ") for value in values for line in [value, *value.splitlines()]}
        # A very short value would mask ordinary words and numbers.
        self._values = sorted((storable(line) for line in lines if len(line) >= 6), key=len, reverse=True)
        self._homes = {folder.rstrip("/") for folder in (home, environment.get("HOME", ""))} - {""}

    def text(self, text: str) -> str:
        text = storable(text)
        for value in self._values:
            text = text.replace(value, MASK)
        text = _masked(text, _secret_spans(text))
        for home in self._homes:
            if home in text:
                text = re.sub(rf"(?:(?<![\w.~-])|(?<=-[A-Za-z])){re.escape(home)}(?![\w-]|\.\w)", "~", text)
        return text

    def command(self, command: Sequence[str]) -> list[str]:
        places = _secret_places(command)
        return [
            storable(word[: places[place]]) + MASK if place in places else self.text(word)
            for place, word in enumerate(command)
        ]


def _secret_places(command: Sequence[str]) -> dict[int, int]:
    """The arguments that hold a secret, and where in each it starts. It goes on to the end, spaces and all."""
    places = {}
    for place, (before, word) in enumerate(pairwise(["", *command])):
        name, equals, value = word.partition("=")
        flagged = re.fullmatch(r"--?[\w.-]+", before) and is_secret(before, word) and not word.startswith("--")
        is_shell_line = re.fullmatch(r"-[a-z]*c", before)
        if flagged or (before in ("-u", "--user") and re.fullmatch(r"[\w.@-]+:\S+", word)):
            places[place] = 0
        elif equals and not is_shell_line and re.fullmatch(r"[\w.+-]+", name) and is_secret(name, value):
            places[place] = len(name) + 1
    return places


def _with_password(secret: str) -> list[str]:
    return [secret, secret.partition(":")[2]]


def _secret_spans(text: str) -> list[tuple[int, int]]:
    """Compiling the patterns takes milliseconds, so each is tried only on text that could hold a match."""
    spaced = " " in text or "\t" in text
    whole = [(_TOKEN_SHAPES, len(text) >= 15), (_URL_CREDENTIALS, "://" in text)]
    values = [(_SCHEME_CREDENTIALS, spaced), (_USER_FLAG, "-u" in text)]
    named = [(_ASSIGNED, "=" in text or ":" in text), (_FLAGGED, spaced and "-" in text)]

    def matches(shapes: list[tuple[str, bool]]) -> list[re.Match[str]]:
        return [found for shape, possible in shapes if possible for found in re.finditer(shape, text)]

    spans = [*(found.span() for found in matches(whole)), *(found.span(1) for found in matches(values))]
    return spans + [found.span(2) for found in matches(named) if is_secret(found[1], found[2])]


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, kept_from = [], 0
    for start, end in sorted(spans):
        if start >= kept_from:
            pieces += [text[kept_from:start], MASK]
        kept_from = max(kept_from, end)
    return "".join([*pieces, text[kept_from:]])
