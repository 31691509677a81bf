"""Which functions a run could notice without running them: by their signature, their order or their being there."""

from collections.abc import Collection, Iterable, Sequence

from glass_cockpit.base.hashing import short_digest
from glass_cockpit.source.classes import Classes
from glass_cockpit.source.outline import Function, Outline, Reflection
lazy from glass_cockpit.source.reach import is_dunder, is_for_tests

# Methods that well-known libraries look for on any object that they are handed.
_PROTOCOL_METHODS = frozenset({
    *("keys", "items", "get", "read", "readline", "readinto", "write", "flush", "close", "seek", "tell", "fileno"),
    *("fit", "predict", "predict_proba", "decision_function", "transform", "fit_transform", "score", "get_params"),
    *("state_dict", "load_state_dict", "_asdict", "to_dict", "to_json", "tolist", "send", "throw", "filter"),
    *("readlines", "writelines", "readable", "writable", "seekable", "isatty", "find_spec", "conform", "set_params"),
})  # fmt: skip


class Notice:
    """Built from each module's outline and the keys of its reached functions."""

    def __init__(self, reached: Iterable[tuple[Outline, Collection[str]]], test_names: Sequence[str]) -> None:
        self._test_names = test_names
        self._names: set[str] = set()
        self._reflection: set[Reflection] = set()
        outlines = []
        for outline, keys in reached:
            outlines.append(outline)
            functions = [outline.functions[key] for key in keys if key in outline.functions]
            self._names.update(function.name for function in functions)
            for mentions in [outline.mentions, *(function.mentions for function in functions)]:
                self._names.update(mentions.used, mentions.named)
                self._reflection |= mentions.reflection
        classes = Classes(outlines)
        self._overridable, self._examined = classes.overridable(), classes.examined()
        self._listed = classes.registered() | (classes.derived() if "subclasses" in self._reflection else set())
        # An abstract method or a protocol's never runs, yet Python checks which classes have one of that name.
        self._demanded = {
            function.name
            for outline in outlines
            for function in outline.functions.values()
            if "abstractmethod" in function.mentions.used or "Protocol" in classes.lineage(function.owner)
        }

    def signatures(self, outline: Outline, reached: Collection[str], exposed: bool) -> dict[str, str]:
        """The signature of each function that was not reached and could be noticed."""
        return {
            key: function.signature
            for key, function in outline.functions.items()
            if key not in reached and (exposed or self._could_notice(function))
        }

    def arrangement(self, outline: Outline, counted: Collection[str], exposed: bool) -> str:
        """The fingerprint of where these functions stand, and of the order of whatever is gone through in order."""
        enumerated = exposed and "order" in self._reflection
        functions = {key: function for key, function in outline.functions.items() if key in counted}
        places = sorted((key, function.place) for key, function in functions.items())
        in_order = [key for key, function in functions.items() if enumerated or self._is_taken_in_order(function)]
        classes = [found.name for found in outline.classes if enumerated or found.name in self._listed]
        return short_digest(ascii([places, in_order, classes]))

    def _is_taken_in_order(self, function: Function) -> bool:
        if function.owner and (function.owner in self._examined or {"attributes", "order"} <= self._reflection):
            return True
        return is_for_tests(function, self._test_names)

    def _could_notice(self, function: Function) -> bool:
        name = function.name
        if name in self._names or function.decorated or is_dunder(name) or is_for_tests(function, self._test_names):
            return True
        if not function.owner:
            return False
        expected = name in _PROTOCOL_METHODS or name in self._demanded or name[0] == name[-1] == "_"
        return expected or function.owner in self._overridable or bool(self._reflection & {"attributes", "imports"})
