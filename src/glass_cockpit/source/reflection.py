"""The names through which code gets at definitions without naming them."""

import ast

from glass_cockpit.source.outline import Reflection

_OF_BUILTINS: dict[str, set[Reflection]] = {
    "globals": {"own", "order"},
    "eval": {"imports"},
    "exec": {"imports"},
    "vars": {"attributes", "order"},
    **{name: {"attributes"} for name in ("dir", "getattr", "hasattr", "setattr", "delattr", "help")},
}
_ANYWHERE: list[tuple[set[Reflection], str]] = [
    ({"own"}, "__main__"),
    ({"own", "attributes"}, "Fire CLI"),
    ({"modules"}, "import_module __import__ getmodule run_module"),
    ({"modules", "attributes", "order"}, "__globals__ f_globals f_locals"),
    ({"attributes"}, "attrgetter methodcaller __getattribute__ getattr_static getmembers getmembers_static"),
    ({"attributes"}, "classify_class_attrs render_doc create_autospec register_instance"),
    ({"attributes", "order"}, "__dict__"),
    ({"subclasses"}, "__subclasses__"),
    ({"tracing"}, "settrace setprofile addaudithook register_callback"),
]
_OF_NAMES = {name: kinds for kinds, names in _ANYWHERE for name in names.split()}


def reflection_of(name: str, *, bare: bool) -> set[Reflection]:
    """`bare` is for a name that is not an attribute: `eval`, as opposed to `model.eval`."""
    return (bare and _OF_BUILTINS.get(name)) or _OF_NAMES.get(name) or set()


def holds_only_data(node: ast.expr) -> bool:
    """Whether `vars` of this shows no function: an instance's own attributes, or parsed arguments."""
    match node:
        case ast.Name(id="self" | "args") | ast.Call(func=ast.Attribute(attr="parse_args")):
            return True
    return False
