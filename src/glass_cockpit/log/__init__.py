"""The log: immutable event files, their index and their journal."""

from glass_cockpit.base.quick_import import import_msgspec

import_msgspec()
