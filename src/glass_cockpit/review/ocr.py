"""open-code-review, which sends changed code to the model that its user chose."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from glass_cockpit.base.files import read_bytes, which
from glass_cockpit.base.limits import CONFIG_BYTES
from glass_cockpit.graph.outside import ToolFailed, run_tool
from glass_cockpit.review.events import Remark, Severity

_VARIABLES = ("OCR_LLM_URL", "OCR_LLM_TOKEN", "OCR_LLM_MODEL")
_SEVERITIES: dict[str, Severity] = {"critical": "high", "high": "high", "medium": "medium"}


class _Settings(Struct):
    provider: str = ""
    llm: dict[str, object] = {}


class _Comment(Struct):
    path: str
    content: str
    start_line: int = 1
    severity: str | None = None


class _Answer(Struct):
    comments: list[_Comment] | None


def is_configured(environment: Mapping[str, str], home: str) -> bool:
    """With less than a whole model of its own, ocr takes one that it finds in the user's shell start-up files."""
    if all(environment.get(name, "").strip() for name in _VARIABLES):
        return True
    with suppress(OSError, ValueError):
        settings = msgspec.json.decode(read_bytes(f"{home}/.opencodereview/config.json", CONFIG_BYTES), type=_Settings)
        return bool(settings.provider) or all(settings.llm.get(key) for key in ("url", "auth_token", "model"))
    return False


def ocr_remarks(top: str, seconds: float) -> list[Remark]:
    """Paths are from the top of the work tree. Raises ToolFailed."""
    if not which("ocr"):
        raise ToolFailed("is not on PATH")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}
    with tempfile.TemporaryDirectory() as folder:
        command = ["ocr", "review", "--format", "json", "--output", file := f"{folder}/review.json"]
        run_tool(command, top, environment | {"OCR_NO_UPDATE": "1"}, seconds)
        try:
            comments = msgspec.json.decode(read_bytes(file), type=_Answer).comments or []
        except (OSError, ValueError, RecursionError) as error:
            raise ToolFailed("wrote no review that can be read") from error
    return [
        Remark("ocr", c.path, c.start_line, _SEVERITIES.get((c.severity or "").lower(), "low"), c.content, by="ocr")
        for c in comments
    ]
