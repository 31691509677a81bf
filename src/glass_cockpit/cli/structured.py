"""An argument that is an object: JSON or YAML, typed or in a file."""

import os

import msgspec
import yaml

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import EVENT_BYTES
from glass_cockpit.operations.definition import Parameter


def read_structured(parameter: Parameter, typed: str) -> object:
    """Plain words give a record its first field."""
    fields = getattr(parameter.kind, "__struct_fields__", ())
    is_inline = typed.lstrip().startswith("{")
    try:
        if fields and not is_inline:
            return msgspec.convert({fields[0]: typed}, parameter.kind)
        text = typed if is_inline else _content(typed)
        # Through JSON, so that a date stays text.
        return msgspec.json.decode(msgspec.json.encode(yaml.safe_load(text.expandtabs(1))), type=parameter.kind)
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        message = f"{parameter.public_name} cannot be read: {' '.join(str(error).split())}. Nothing was changed."
        raise CockpitError("usage", message, parameter.doc.help) from None


def _content(path: str) -> str:
    if os.path.getsize(path) > EVENT_BYTES:
        raise ValueError(f"{path} is larger than 4 MB")
    return read_bytes(path).decode("utf-8-sig")
