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
        "next": f"{_HERE}.next:next_prompt",
        "new prompt": f"{_HERE}.new:new_prompt",
        "new log": f"{_HERE}.new:new_log",
        "new audit": f"{_HERE}.new:new_audit",
        "close": f"{_HERE}.close:close",
        "unship": f"{_HERE}.unship:unship",
        "status": f"{_HERE}.status:status",
        "check": f"{_HERE}.check:check",
        "explain": f"{_HERE}.check:explain",
        "log": f"{_HERE}.log:log",
        "init": f"{_HERE}.init:init",
        "uninstall": f"{_HERE}.uninstall:uninstall",
        "doctor": f"{_HERE}.doctor:doctor",
        "hook pre-push": f"{_HERE}.pre_push:pre_push",
        "demo": "glass_cockpit.demo.build:demo",
    }.items()
}
