"""Which functions a run could notice without running them: by their signature, or by their being there."""

from collections.abc import Collection, Iterable, Sequence

from glass_cockpit.source.classes import Classes
from glass_cockpit.source.outline import Function, Outline
from glass_cockpit.source.reach import is_found_by_name

# Methods that well-known libraries look for on any object that they are handed.
_PROTOCOL_METHODS = frozenset({
    *("keys", "items", "get", "read", "readline", "readinto", "write", "flush", "close", "seek", "tell", "fileno"),
    *("fit", "predict", "predict_proba", "decision_function", "transform", "fit_transform", "score", "get_params"),
    *("state_dict", "load_state_dict", "_asdict", "to_dict", "to_json", "tolist", "send", "throw", "filter"),
})  # fmt: skip


class Notice:
    """Built from each module's outline and the keys of its reached functions."""

    def __init__(self, reached: Iterable[tuple[Outline, Collection[str]]], test_names: Sequence[str]) -> None:
        self.test_names = test_names
        self._names: set[str] = set()
        self._any_attribute = False
        outlines = []
        for outline, keys in reached:
            outlines.append(outline)
            functions = [outline.functions[key] for key in keys if key in outline.functions]
            self._names.update(function.name for function in functions)
            for mentions in [outline.mentions, *(function.mentions for function in functions)]:
                self._names.update(mentions.used, mentions.named)
                self._any_attribute |= bool(mentions.reflection & {"attributes", "imports"})
        self._overridable = Classes(outlines).overridable()

    def signatures(self, outline: Outline, reached: Collection[str], exposed: bool) -> dict[str, str]:
        """The signature of each function that was not reached and could be noticed."""
        return {
            key: function.signature
            for key, function in outline.functions.items()
            if key not in reached and (exposed or self._could_notice(function))
        }

    def _could_notice(self, function: Function) -> bool:
        if function.name in self._names or function.decorated or is_found_by_name(function, self.test_names):
            return True
        return bool(function.owner) and (
            self._any_attribute or function.owner in self._overridable or function.name in _PROTOCOL_METHODS
        )
