"""`make bench`: Cockpit against its peers and its budgets. A group is a function, listed in its module's GROUPS."""

import argparse
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from scene import Scene
from timing import Report

TOOLS = ("cockpit", "python", "dvc", "casp", "gita", "graphify")
MODULES = [import_module(file.stem) for file in sorted(Path(__file__).parent.glob("*.py")) if file.stem != "run"]
GROUPS = {group.__name__: group for module in MODULES for group in getattr(module, "GROUPS", ())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in TOOLS:
        parser.add_argument(f"--{tool}", required=tool == "cockpit", help=f"the {tool} program")
    parser.add_argument("groups", nargs="*", help=f"by default all: {', '.join(GROUPS)}")
    options = parser.parse_args()
    tools = {tool: Path(shutil.which(given)).resolve() for tool in TOOLS if (given := getattr(options, tool))}
    report = Report()
    with tempfile.TemporaryDirectory(prefix="cockpit-bench-") as folder:
        for name in options.groups or GROUPS:
            GROUPS[name](lambda: Scene(Path(tempfile.mkdtemp(dir=folder)), tools), report)
    return int(report.misses > 0)


if __name__ == "__main__":
    sys.exit(main())
