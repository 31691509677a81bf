"""What a close in progress was asked for, so that a plain `close` completes that one and not another."""

import json
import os

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.sessions.succession import Intent


def _path(checkout: Checkout) -> str:
    return f"{checkout.folder}/local/closing.json"


def note_start(checkout: Checkout, session: str, intent: Intent) -> None:
    write_atomically(_path(checkout), json.dumps({session: intent}).encode())


def note_end(checkout: Checkout) -> None:
    os.unlink(_path(checkout))


def cut_off(checkout: Checkout, session: str) -> Intent | None:
    try:
        return Intent(*json.loads(read_bytes(_path(checkout)))[session])
    except OSError, ValueError, LookupError, TypeError:
        return None
