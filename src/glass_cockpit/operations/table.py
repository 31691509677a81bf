"""Every operation, in the order that help and the reference list them."""

from glass_cockpit.operations.definition import Operation

_HERE = "glass_cockpit.operations"

OPERATIONS = {
    name: Operation(name, target)
    for name, target in {
        "run": f"{_HERE}.run:run",
        "runs": f"{_HERE}.runs:runs",
        "claim": f"{_HERE}.claim:claim",
        "claims": f"{_HERE}.claims:claims",
        "accept": f"{_HERE}.claim:accept",
        "retire": f"{_HERE}.claim:retire",
        "why": f"{_HERE}.why:why",
        "restore": f"{_HERE}.restore:restore",
        "status": f"{_HERE}.status:status",
        "check": f"{_HERE}.check:check",
        "explain": f"{_HERE}.check:explain",
        "log": f"{_HERE}.log:log",
        "init": f"{_HERE}.init:init",
        "demo": "glass_cockpit.demo.build:demo",
    }.items()
}
