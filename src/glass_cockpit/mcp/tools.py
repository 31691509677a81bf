"""The MCP tools, each a view of one or more operations. Every byte here is in every agent's context."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Tool(NamedTuple):
    name: str
    operations: str | Mapping[str, str]
    """An operation, or one for each value of `action`."""
    description: str
    effect: Literal["reads", "adds", "changes", "runs"] = "adds"
    hidden: tuple[str, ...] = ()
    """Parameters that only the command line has."""
    explained: tuple[str, ...] = ()
    """Parameters whose names do not say enough, so that their help goes into the schema."""
    paged: bool = False
    infers_action: bool = False
    """Without `action`, it is the first that takes the arguments given."""

    @property
    def actions(self) -> Mapping[str, str]:
        return {"": self.operations} if isinstance(self.operations, str) else self.operations


_HANDOFF = {action: action for action in ("start", "checkpoint", "finish", "resume")}
_SESSION = {"next": "next", "new": "new prompt", "new_log": "new log", "new_audit": "new audit"}
_SESSION |= {"close": "close", "unship": "unship"}
_FLEET = {"overview": "fleet", "show": "fleet show", "standards": "fleet standards", "hosts": "fleet hosts"}
_REVIEW = {"review": "review", "add": "review add"}
_STRUCTURE = {"graph": "graph", "impact": "impact"}

TOOLS = {
    tool.name: tool
    for tool in (
        Tool("cockpit_overview", "overview", "Call first: status, handoff, what needs attention.", "reads"),
        Tool(
            "cockpit_check",
            "check",
            "Check every rule; each problem has a fix.",
            "reads",
            ("strict", "quiet", "fix"),
            paged=True,
        ),
        Tool(
            "cockpit_fleet",
            _FLEET,
            "All projects, worst first.",
            "reads",
            ("fleet", "quiet"),
            paged=True,
            infers_action=True,
        ),
        Tool(
            "cockpit_run",
            "run",
            "Run and record a shell line, so that its outputs can be cited. Past 40 s it goes on: poll it by id.",
            "runs",
            hidden=("shell",),
        ),
        Tool(
            "cockpit_claim",
            "claim",
            "Claim a result. Numbers in text must equal cited values.",
            explained=("cite", "expect", "amend"),
        ),
        Tool("cockpit_report", "report", "Report file changes, after every edit. By default, all files."),
        Tool("cockpit_rerun", "rerun", "Rerun what stale claims need, or the given ids.", "runs", ("yes",)),
        Tool(
            "cockpit_review", _REVIEW, "Review changed lines, or add a finding.", "runs", paged=True, infers_action=True
        ),
        Tool("cockpit_restore", "restore", "Put back a file as the cited run used it.", "changes"),
        Tool("cockpit_plan", "plan", "Show the plan, or set all its stages. Progress is kept."),
        Tool("cockpit_stage", "stage", "Close or open a stage, by title or id. Only a person signs off."),
        Tool("cockpit_task", "task", "Add a task, update one by id, or list. runs: ids that verify it."),
        Tool("cockpit_hypothesis", "hypothesis", "Add, update by id, or list. for, against: claim ids."),
        Tool(
            "cockpit_premise",
            "premise",
            "State an untested assumption. supports: ids that rest on it; grounds: files. Only a person resolves it.",
            hidden=("comment",),
        ),
        Tool(
            "cockpit_decide",
            "decide",
            "Ask the person, with 2-5 options, and wait up to 40 s. recommend counts from 1; task is blocked.",
        ),
        Tool(
            "cockpit_decisions",
            "decisions",
            "List decisions; with id, wait up to 40 s for its answer. done: you carried it out.",
            paged=True,
        ),
        Tool(
            "cockpit_handoff",
            _HANDOFF,
            "start needs summary; checkpoint and finish need done and next. Only a run verifies.",
            "runs",
            explained=("verify", "verified", "takeover"),
        ),
        Tool(
            "cockpit_session",
            _SESSION,
            "next: the prompt. new, new_log: slug. close: next (a slug), park or unfinished. unship: phase, why.",
            "changes",
            hidden=("slug_",),
            paged=True,
        ),
        Tool("canvas_list", "canvas", "List cards.", "reads", paged=True),
        Tool("canvas_read", "canvas read", "Read any id, or a file's place in the evidence.", "reads", paged=True),
        Tool("canvas_search", "canvas search", "Find cards by words.", "reads", paged=True),
        Tool("canvas_createNode", "canvas note", "Add a note; id replaces one."),
        Tool(
            "canvas_structure",
            _STRUCTURE,
            "The code graph; with target (FILE or FILE::FUNCTION), what an edit would break. Call before editing.",
            "reads",
            hidden=("output", "builtin"),
            paged=True,
            infers_action=True,
        ),
        Tool("canvas_link", "canvas link", "Link two cards or files."),
        Tool(
            "canvas_diagram",
            "canvas diagram",
            "Draw md2 JSON: meta{version:1,title,type}, nodes[{id,label,role}], edges[{id,from,to,label,kind}], "
            "groups[{id,label,nodeIds}]. paths: node id to file.",
        ),
    )
}
