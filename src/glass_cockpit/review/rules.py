"""Every rule of review, and running them. A new rule is one function, a row here and one in `described`."""

from collections.abc import Callable, Iterable, Sequence

from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.graph.roles import why_not_source
from glass_cockpit.review.assertions import weakened_test
from glass_cockpit.review.constants import absolute_path, hard_coded_result
from glass_cockpit.review.events import Remark
from glass_cockpit.review.general import inner_html, is_worth_ruff, ruff_hits, script_eval, todo
from glass_cockpit.review.graders import loosened_match
from glass_cockpit.review.leaks import test_leak
from glass_cockpit.review.lines import line_mark
from glass_cockpit.review.reviewed import Reviewed
from glass_cockpit.review.revision import Hit, Revision
from glass_cockpit.review.seeds import unseeded
lazy from glass_cockpit.graph.outside import ToolFailed

_RULES: dict[str, Callable[[Revision], Iterable[Hit]]] = {
    "loosened-match": loosened_match,
    "test-leak": test_leak,
    "unseeded": unseeded,
    "hard-coded-result": hard_coded_result,
    "weakened-test": weakened_test,
    "absolute-path": absolute_path,
    "todo": todo,
    "eval": script_eval,
    "inner-html": inner_html,
}


class Reviewer:
    """Takes files one by one, and then asks ruff about them all at once."""

    def __init__(self) -> None:
        self._results: list[Reviewed] = []
        self._for_ruff: dict[Revision, int] = {}

    def add(self, path: str, before: bytes, after: bytes) -> None:
        problem = "is larger than 2 MB" if len(after) > PARSED_SOURCE_BYTES else why_not_source(path, after)
        try:
            self._results.append(Reviewed([], problem) if problem else self._review(Revision(path, before, after)))
        except RecursionError:
            self._results.append(Reviewed([], "is nested too deeply"))

    def postpone(self) -> None:
        self._results.append(Reviewed(problem="is left for `cockpit review`", is_final=False))

    def _review(self, revision: Revision) -> Reviewed:
        remarks = [_remark(revision, rule, hit) for rule, find in _RULES.items() for hit in find(revision)]
        if is_worth_ruff(revision):
            self._for_ruff[revision] = len(self._results)
        is_broken = revision.path.endswith(".py") and not revision.new.tree
        arrived = [line_mark(text) for _, text in revision.added_lines] if revision.is_test else []
        return Reviewed(remarks, "has a syntax error, or is nested too deeply" if is_broken else "", arrived)

    def finish(self, seconds: float) -> Sequence[Reviewed]:
        """In the order that they were added."""
        try:
            for revision, rule, hit in ruff_hits(list(self._for_ruff), seconds) if self._for_ruff else ():
                self._results[self._for_ruff[revision]].remarks.append(_remark(revision, rule, hit))
        except (ToolFailed, OSError) as error:
            for place in self._for_ruff.values():
                self._results[place].problem, self._results[place].is_final = f"had only our rules: ruff {error}", False
        return self._results


def _remark(revision: Revision, rule: str, hit: Hit) -> Remark:
    return Remark(rule, revision.path, hit.line, hit.severity, hit.message, gone=hit.gone and line_mark(hit.gone))
