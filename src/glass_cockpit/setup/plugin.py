"""The Claude Code plugin's copies of the skill and `/next`. `make plugin` writes them."""

import os

from glass_cockpit.base.config import PARTS
from glass_cockpit.base.files import write_atomically
from glass_cockpit.setup import guide

PLUGIN_FILES = {
    "skills/cockpit/SKILL.md": guide.SKILL_FRONTMATTER + guide.skill(PARTS).rstrip() + "\n",
    "commands/next.md": guide.NEXT_FRONTMATTER + guide.NEXT.rstrip() + "\n",
}

if __name__ == "__main__":
    for path, text in PLUGIN_FILES.items():
        write_atomically(os.path.abspath(path), text.encode())
