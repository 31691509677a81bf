"""The options that name the fleet, apart from its code: the handoff commands take them too, and must start fast."""

from typing import Annotated

from glass_cockpit.operations.definition import Doc

Folder = Annotated[str | None, Doc("The fleet folder. By default COCKPIT_FLEET, else ~/.config/cockpit/fleet.", "DIR")]
Slug = Annotated[str | None, Doc("Act on this project of the fleet.", "SLUG")]
