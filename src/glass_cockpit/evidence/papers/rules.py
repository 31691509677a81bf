"""A document's citations as findings, each with its file and line."""

from collections.abc import Iterable, Iterator, Mapping

from glass_cockpit.base.findings import Finding, Rule, Status
from glass_cockpit.base.ids import id_prefix
from glass_cockpit.base.text import some
from glass_cockpit.evidence.agreement import Written, numbers_in
from glass_cockpit.evidence.papers.marks import Mark
from glass_cockpit.evidence.papers.numbers import citable_numbers, gives, numbers_of
from glass_cockpit.evidence.verdict import Verdict

RULES = (
    Rule(
        "number-disagrees",
        "fail",
        "A number in a Markdown or LaTeX file is not the value of the claim that its comment cites.",
        "Correct the number, or cite the claim that it comes from.",
    ),
    Rule(
        "number-unsupported",
        "fail",
        "A document cites a claim that is not valid, or is not in the log. An accepted claim warns.",
        "`cockpit rerun`, or amend the claim and the document.",
    ),
)
_LEVELS: dict[str, Status] = {"accepted": "warn", "unknown": "unknown"}


def matching_claims(typed: str, verdicts: Mapping[str, Verdict]) -> list[Verdict]:
    prefix = id_prefix(typed, "C")
    return [verdicts[prefix]] if prefix in verdicts else [v for name, v in verdicts.items() if name.startswith(prefix)]


def document_findings(path: str, marks: Iterable[Mark], verdicts: Mapping[str, Verdict]) -> Iterator[Finding]:
    for mark in marks:
        for found in _of_mark(mark, verdicts):
            yield found._replace(message=f"{path}, line {mark.line}: {found.message}", path=path, line=mark.line)


def _of_mark(mark: Mark, verdicts: Mapping[str, Verdict]) -> Iterator[Finding]:
    numbers = numbers_of(mark.text)[-1 if mark.binds_nearest else 0 :]
    left = numbers
    for typed in mark.claims:
        if len(matches := matching_claims(typed, verdicts)) != 1:
            cause = f"{typed} starts several claim ids" if matches else f"no claim has the id {typed}"
            yield Finding("number-unsupported", "fail", cause, "cockpit claims")
            continue
        verdict = matches[0]
        if verdict.status != "valid":
            yield _unsupported(verdict)
        if verdict.status in ("recheck", "contradicted", "retired") or not (values := citable_numbers(verdict)):
            continue
        agreeing = (n for n, number in enumerate(left) if any(gives(number, v, len(numbers) == 1) for v in values))
        if (place := next(agreeing, None)) is not None:
            yield Finding("number-disagrees", "pass", f"{left[place].text} agrees with {verdict.id}")
            left = left if mark.binds_nearest else left[place + 1 :]
        # Words can cite a claim that is made of words.
        elif numbers or any(numbers_in(verdict.text)):
            yield _disagreement(verdict, numbers, left)


def _unsupported(verdict: Verdict) -> Finding:
    state = "in need of a recheck" if verdict.status == "recheck" else verdict.status
    fixes = {
        "contradicted": f"Correct the line, and: cockpit claim 'NEW TEXT' --amend {verdict.id}",
        "retired": "Remove the statement, or cite another claim.",
        "unknown": f"cockpit why {verdict.id}",
    }
    message = f"it cites {verdict.id}, which is {state}: {verdict.note or some(verdict.reasons, 1)}"
    return Finding(
        "number-unsupported", _LEVELS.get(verdict.status, "fail"), message, fixes.get(verdict.status, verdict.rerun)
    )


def _disagreement(verdict: Verdict, numbers: list[Written], left: list[Written]) -> Finding:
    values = some([f"{cited.path}#{cited.field} = {cited.latest_value}" for cited in verdict.citations if cited.field])
    if not numbers:
        message = f"it cites {verdict.id} ({values}), and has no number to check"
        return Finding("number-disagrees", "fail", message, "Put the comment after the number, on its line.")
    where = "" if left is numbers else ", in the order cited"
    message = f"it has {some([number.text for number in numbers], 8)}, but {verdict.id} has {values}{where}"
    return Finding("number-disagrees", "fail", message, "Correct the number, or cite the claim that it comes from.")
