"""Cited values, in the form that the log keeps."""

import math
from collections.abc import Callable
from typing import TypeGuard

from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.text import shorten
from glass_cockpit.evidence.events import NOT_WRITTEN, Output, Text, Value
lazy from glass_cockpit.evidence.documents import NoSuchField, as_text, covers_value, find_field
lazy from glass_cockpit.log.redaction import MASK, is_secret

Redact = Callable[[str], str]


def is_number(value: object) -> TypeGuard[int | float]:
    return (type(value) is int and abs(value) < 10**300) or (type(value) is float and math.isfinite(value))


def as_value(raw: object, field: str, redact: Redact) -> Value:
    if isinstance(raw, str) and is_secret(field.rpartition(".")[2], raw):
        return Text(MASK, short_digest(as_text(raw)))
    if raw is None or isinstance(raw, bool) or is_number(raw):
        return raw
    text = as_text(raw)
    return Text(shorten(redact((raw if isinstance(raw, str) else text)[:4000]), 200), short_digest(text))


def written_value(document: object, output: Output, field: str, redact: Redact) -> Value:
    """What the run that wrote `output` is credited with at a field."""
    try:
        keys, raw = find_field(document, field)
    except NoSuchField:
        return NOT_WRITTEN
    return as_value(raw, field, redact) if covers_value(output.credited, keys, raw) else NOT_WRITTEN


def whole_file(digest: str) -> Text:
    return Text(f"the file with hash {digest[:8]}", digest[:16])


def same(one: Value, other: Value) -> bool:
    if isinstance(one, Text) and isinstance(other, Text):
        return one.digest == other.digest
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def plain(value: Value) -> bool | int | float | str | None:
    return value.shown if isinstance(value, Text) else value


def shown(value: Value) -> str:
    return value.shown if isinstance(value, Text) else as_text(value)
