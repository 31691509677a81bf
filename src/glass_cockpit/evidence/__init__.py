"""Runs, what they depend on, and the claims that cite them."""

from glass_cockpit.base.quick_import import import_msgspec

import_msgspec()
