"""The sizes past which Cockpit refuses, or keeps less."""

from glass_cockpit.base.errors import Refused

MB = 1024 * 1024

TEXT_CHARACTERS = 20_000
EVENT_BYTES = 4 * MB
CITED_FILE_BYTES = 256 * MB
PARSED_SOURCE_BYTES = 2 * MB
CONFIG_BYTES = 4 * MB
MARKDOWN_BYTES = 4 * MB
STATE_BYTES = 32 * MB
NESTING = 100
STORED_OUTPUT_BYTES = 10 * MB


def require_text(text: str, what: str) -> str:
    """The text without surrounding blanks, if it is neither empty nor too long."""
    if len(text) > TEXT_CHARACTERS:
        message = f"{what} has {len(text):,} characters; the limit is {TEXT_CHARACTERS:,}. Nothing was saved."
        raise Refused("text-too-long", message, "Shorten it, and keep the detail in a file.")
    if not text.strip():
        raise Refused("text-empty", f"{what} is empty. Nothing was saved.", "Say it in a sentence.")
    return text.strip()
