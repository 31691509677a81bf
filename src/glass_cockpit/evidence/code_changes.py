"""Fingerprinting the code that a run used, and comparing it with the code that is there now."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from glass_cockpit.base.hashing import short_digest
from glass_cockpit.evidence.change import Change
from glass_cockpit.evidence.needs import Code
from glass_cockpit.source.notice import Notice
from glass_cockpit.source.outline import Outline


def code_need(
    name: str, digest: str, outline: Outline, reached: Collection[str], exposed: bool, notice: Notice
) -> Code:
    bodies = {key: function.body for key, function in sorted(outline.functions.items())}
    noticed = notice.signatures(outline, reached, exposed)
    return Code(
        path=name,
        digest=digest,
        whole=short_digest(f"{outline.frame} {bodies}"),
        frame=outline.frame,
        signatures=_signatures(outline),
        order=notice.arrangement(outline, {*reached, *noticed}, exposed),
        reached={key: body for key, body in bodies.items() if key in reached},
        noticed=noticed,
        exposed=exposed,
    )


def code_changes(
    edited: Sequence[Code],
    every: Sequence[Code],
    outline_of: Callable[[str], Outline | None],
    test_names: Sequence[str],
) -> list[Change]:
    """`edited` are those of a run's files whose bytes differ."""
    outlines = {need.path: outline for need in edited if (outline := outline_of(need.path))}
    changes = [change for need in edited for change in _in_what_ran(need, outlines[need.path])]
    resigned = [
        need for need in edited if outlines[need.path].parsed and _signatures(outlines[need.path]) != need.signatures
    ]
    if not (changes or resigned):
        return []
    everything = [(need, outline) for need in every if (outline := outline_of(need.path))]
    notice = Notice([(outline, need.reached) for need, outline in everything], test_names)
    newly_callable = list(_newly_callable(edited, outlines, everything)) if changes else []
    for need in resigned:
        changes += _in_what_is_noticed(need, outlines[need.path], notice)
    explained = bool(changes)
    for need in resigned:
        changes += _in_arrangement(need, outlines[need.path], notice, explained)
    return changes + newly_callable


def _in_what_ran(need: Code, outline: Outline) -> Iterator[Change]:
    if not outline.parsed:
        yield Change(need.path, "changed, and cannot be parsed; it counts by its bytes", outline.frame, dated=False)
        return
    if outline.frame != need.frame:
        yield Change(need.path, "imports, module-level or class-level code changed", outline.frame)
    for key, body in need.reached.items():
        if not (function := outline.functions.get(key)):
            yield Change(need.path, f"{function_label(key)} was removed")
        elif function.body != body:
            yield Change(need.path, f"{function_label(key)} changed", function.body)


def _in_what_is_noticed(need: Code, outline: Outline, notice: Notice) -> Iterator[Change]:
    for key, signature in need.noticed.items():
        if not (function := outline.functions.get(key)):
            yield Change(need.path, f"{function_label(key)} was removed")
        elif function.signature != signature:
            yield Change(need.path, f"the signature or docstring of {function_label(key)} changed", function.signature)
    for key, signature in notice.signatures(outline, need.reached, need.exposed).items():
        if key not in need.noticed:
            yield Change(need.path, f"{function_label(key)} came into play", signature)


def _in_arrangement(need: Code, outline: Outline, notice: Notice, explained: bool) -> Iterator[Change]:
    """Other changes shift definitions too. Then this is not worth saying, but must still make an acceptance lapse."""
    if (order := notice.arrangement(outline, {*need.reached, *need.noticed}, need.exposed)) != need.order:
        moved = Change(need.path, "its definitions were reordered", order)
        yield replace(moved, kind="unsaid") if explained else moved


def _newly_callable(
    edited: Sequence[Code], outlines: Mapping[str, Outline], everything: Sequence[tuple[Code, Outline]]
) -> Iterator[Change]:
    """Changed code may call what the run never reached. An acceptance must lapse when that changes too."""
    names: set[str] = set()
    for need in edited:
        outline = outlines[need.path]
        names |= outline.mentions.used if outline.frame != need.frame else set()
        for key, body in need.reached.items():
            function = outline.functions.get(key)
            names |= function.mentions.used if function and function.body != body else set()
    idle = [(need.path, key, f) for need, o in everything for key, f in o.functions.items() if key not in need.reached]
    while called := [entry for entry in idle if entry[2].name in names]:
        idle = [entry for entry in idle if entry[2].name not in names]
        for path, key, function in called:
            names |= function.mentions.used
            yield Change(path, key, function.body, kind="unsaid")


def function_label(key: str) -> str:
    return f"{key.partition('#')[0]}()"


def _signatures(outline: Outline) -> str:
    """While this stays the same, nothing needs asking about what could notice a definition."""
    functions = [(key, function.signature, function.place) for key, function in outline.functions.items()]
    return short_digest(ascii([functions, [found.name for found in outline.classes]]))
