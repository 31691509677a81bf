"""What agents are told: the block in AGENTS.md, the skill, and `/next`. Each names only the project's parts."""

from collections.abc import Collection, Iterable

_ANY = ""

_INSTRUCTIONS = (
    (
        _ANY,
        """
## Cockpit

Cockpit checks this project's record against git and the disk. Use its MCP tools (in brackets) or the `cockpit`
command. If you have neither, skip this section. The `cockpit` skill has the details.

- Start with `cockpit status` (`cockpit_overview`): where the last agent stopped, and what needs attention.
""",
    ),
    (
        "sessions",
        """\
- `cockpit next` (`cockpit_session`) prints the prompt for this session's work.
""",
    ),
    (
        _ANY,
        """\
- Take the work with `cockpit start TEXT` (`cockpit_handoff`). At each milestone and every half hour, run
  `cockpit checkpoint --done TEXT --verify CMD --next TEXT`. When you stop, `cockpit finish` takes the same flags.
""",
    ),
    (
        "evidence",
        """\
- Run experiments and tests as `cockpit run -- CMD` (`cockpit_run`). State each result with
  `cockpit claim TEXT --cite FILE#FIELD` (`cockpit_claim`), citing a value that a run wrote.
- After every edit, run `cockpit report SUMMARY [FILE...] --why TEXT` (`cockpit_report`). An unreported change blocks
  your commit and the end of your turn. `cockpit restore FILE` (`cockpit_restore`) undoes an edit that broke a claim.
- `cockpit impact FILE::FUNCTION` (`canvas_structure`) says what an edit would break; `cockpit review`
  (`cockpit_review`), what it put in doubt. `cockpit rerun` (`cockpit_rerun`) repeats what broken claims need.
- Keep the plan and your assumptions in `cockpit plan`, `stage`, `task`, `hypothesis` and `premise`.
""",
    ),
    (
        _ANY,
        """\
- Put a choice to the person with `cockpit decide` (`cockpit_decide`), and read the answer with `cockpit decisions`.
  Only a person answers, accepts, signs off or resolves a premise.
""",
    ),
    (
        "sessions",
        """\
- End a session with `cockpit new log SLUG`, fill the log in, then `cockpit close --next SLUG` (`cockpit_session`).
""",
    ),
    (
        _ANY,
        """\
- Before you say that work is done, run `cockpit check` (`cockpit_check`), and follow each `→ fix` line.

""",
    ),
)

SKILL_FRONTMATTER = """\
---
name: cockpit
description: The working routine of a project that uses Cockpit (it has a .cockpit folder). Use when you start, resume, hand off or finish work there, before you call anything done or verified, and when Cockpit refuses or blocks something.
---
"""  # noqa: E501

_SKILL = (
    (
        _ANY,
        """
# Working under Cockpit

Cockpit derives what is true from git, the disk and recorded runs, so saying that something passed counts for nothing.
Each command below has an MCP tool, in brackets; use either. If you have neither, Cockpit is not installed here: skip
this skill. A refusal ends with the command to use instead, and `cockpit COMMAND --help` has every option.

## Begin

Run `cockpit status` (`cockpit_overview`) first. It shows the last checkpoint, which of its verified items still hold,
what has changed since, and any open or answered decision. `cockpit resume` shows the handoff alone.
""",
    ),
    (
        "sessions",
        """
Unless the person gave you other work, `cockpit next` (`cockpit_session`) prints the prompt to start on. It refuses
while the session record is wrong: run `cockpit check`, and mend that first.
""",
    ),
    (
        _ANY,
        """
## Keep the handoff current

You may be cut off at any time, and the next agent has only this (`cockpit_handoff`):

```sh
cockpit start "Cache the station list"
cockpit checkpoint --done "Cache reads work" --verify "pytest -q" --next "Test expiry in to_local()"
cockpit finish --done "Expiry works" --verify "pytest -q" --next "Document the cache"
```

Checkpoint at each milestone and every half hour, with exactly one next action. `--verify` runs the command and records
it. Only a run that succeeded counts as verified, and only until code or data that it used changes.
""",
    ),
    (
        "evidence",
        """
## Run, then claim

```sh
cockpit run -- python eval.py
cockpit claim "Accuracy is 91.25%" --cite 'results.json#accuracy'
```

Run whatever produces a result through `cockpit run` (`cockpit_run`), and have it write its figures to a file. A claim
(`cockpit_claim`) cites a field that a run wrote, and its numbers must agree with that value. Never write a result
file yourself. `--hypothesis ID` ties the claim to a hypothesis.

A claim turns to `recheck` when code or data that its run used changes, and `cockpit why ID` names the change. If the
change was meant, `cockpit rerun` (`cockpit_rerun`) repeats just what is needed, and shows old and new values. If not,
undo it with `cockpit restore FILE` (`cockpit_restore`). A claim whose value moved is `contradicted`: amend or retire
it, and do not rerun until it agrees. In a write-up, follow a number with `<!-- cockpit:CLAIM-ID -->`, and
`cockpit check` holds it to the claim.

## Look before an edit, and report after it

```sh
cockpit impact judge.py::is_correct
cockpit review
cockpit report "Accept answers in any case" judge.py --why "Half the misses were only capitals"
```

`cockpit impact` (`canvas_structure`) lists the callers, runs, claims and checkpoints that an edit would break.
`cockpit review` (`cockpit_review`) names changed lines that put a result in doubt: mend each, or say why it is right.

A report (`cockpit_report`) covers the files named, or else all that changed; `--task ID` ties it to a task. A further
edit needs a further report. Until then your commit and the end of your turn are blocked. Say so plainly when an edit
changes how results are measured.

## Keep the research record

- `cockpit plan` and `cockpit stage` (`cockpit_plan`, `cockpit_stage`): the stages, and what each must deliver.
- `cockpit task` (`cockpit_task`): what you are doing now, and what blocks it.
- `cockpit hypothesis` (`cockpit_hypothesis`): what is being tested. A verdict needs a valid claim.
- `cockpit premise` (`cockpit_premise`): an assumption that you rely on and have not tested.
""",
    ),
    (
        _ANY,
        """
## Ask by decision

```sh
cockpit decide "Which split?" --option "By user" --option "By date" --recommend 2 --reason "No leak from the future"
cockpit decisions ID --wait 40
cockpit decisions ID --done
```

Ask (`cockpit_decide`) when a choice is the person's to make; `--task ID` blocks that task until they answer. Wait for
the answer or do other work (`cockpit_decisions`), carry it out, then mark it done. Only a person answers, accepts,
signs off or resolves a premise: ask them, and do not work round the refusal.

## End

Run `cockpit check` (`cockpit_check`), and follow each `→ fix` line. Tell the person about whatever still fails.
""",
    ),
    (
        "sessions",
        """
Then close the session (`cockpit_session`):

1. `cockpit new log SLUG`, and write in it what shipped, what did not, and how you verified it.
2. `cockpit new prompt SLUG` for the next slice of work, unless one is queued, and fill it in.
3. `cockpit close --next SLUG`. Use `--park` if nothing is next, or `--unfinished` if the phase stays open.
""",
    ),
    (_ANY, "\n"),
)

NEXT_FRONTMATTER = """\
---
description: Start on the project's next session prompt
allowed-tools: Bash(cockpit next), Bash(cockpit status), Bash(cockpit check)
---
"""

NEXT = """
Run `cockpit next`, and start on the prompt that it prints, following the `cockpit` skill.

If it refuses, run `cockpit check`, mend what that reports, and try again. If nothing is queued, or `cockpit` is not
installed, say so and stop: do not guess at the work.

"""


def instructions(parts: Collection[str]) -> str:
    return _for_parts(_INSTRUCTIONS, parts)


def skill(parts: Collection[str]) -> str:
    return _for_parts(_SKILL, parts)


def _for_parts(passages: Iterable[tuple[str, str]], parts: Collection[str]) -> str:
    return "".join(text for part, text in passages if part == _ANY or part in parts)
