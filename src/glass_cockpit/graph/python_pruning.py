"""Dropping the uses that can lead to no edge. Parses are cached and links are not, so this work is done only once."""

from glass_cockpit.graph.model import Facts
from glass_cockpit.graph.python_chains import COMMON_METHODS, FOREIGN, UNKNOWN


def prune(facts: Facts) -> Facts:
    """A chain is idle if it starts from nothing of the project's, and names no method that could be the project's."""
    scopes, idle_names = facts.scopes, dict[tuple[int, str], bool]()

    def is_idle(place: int, chain: str) -> bool:
        root, *steps = chain.split(".")
        if any(step.isidentifier() and step not in COMMON_METHODS for step in steps):
            return False
        return root in (FOREIGN, UNKNOWN) or (root.isidentifier() and is_idle_name(place, root))

    def is_idle_name(place: int, name: str) -> bool:
        if (place, name) not in idle_names:
            idle_names[place, name] = False
            binder = facts.binder(place, name)
            chains = scopes[binder].bindings.get(name, scopes[0].bindings.get("*", ()))
            idle_names[place, name] = all(is_idle(binder, chain) for chain in chains)
        return idle_names[place, name]

    for place, scope in enumerate(scopes):
        scope.uses = {chain: line for chain, line in scope.uses.items() if not is_idle(place, chain)}
    return facts
