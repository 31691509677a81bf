"""The names through which code gets at definitions without naming them."""

import ast

from glass_cockpit.source.definitions import last_name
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


def lends_modules(tree: ast.Module) -> bool:
    """Whether a module from `import_module` may go anywhere but before a dot, at once or through a variable."""
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    loose = [node for node, parent in parents.items() if not isinstance(parent, ast.Attribute)]
    variables = {node.id for node in loose if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

    def is_kept(call: ast.Call) -> bool:
        match parents[call]:
            case ast.Assign(targets=[ast.Name(id=name)]):
                return name not in variables
        return isinstance(parents[call], ast.Expr)

    calls = [node for node in loose if isinstance(node, ast.Call) and last_name(node.func) == "import_module"]
    return not all(map(is_kept, calls))


def holds_only_data(node: ast.expr) -> bool:
    """Whether `vars` of this shows no function: an instance's own attributes, or parsed arguments."""
    match node:
        case ast.Name(id="self" | "args") | ast.Call(func=ast.Attribute(attr="parse_args")):
            return True
    return False
