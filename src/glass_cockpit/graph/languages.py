"""The languages that tree-sitter reads, a row each.

A query captures a `@function` or `@class` with its `@name` (and the `@owner` that a method is declared on), a `@call`
or `@reference` with any `@receiver`, a `@base`, and an import's `@module` with any `@imported` name and `@alias`.
"""

import os
from typing import NamedTuple


class Language(NamedTuple):
    family: str
    """Files of one family can use each other."""
    grammar: str
    """`module:function`."""
    query: str


_FUNCTION = "[(arrow_function) (function_expression) (generator_function)]"
_REQUIRE = '(call_expression function: (identifier) @_f arguments: (arguments . (string) @module) (#eq? @_f "require"))'
_SCRIPT = f"""
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: {_FUNCTION}) @function
(pair key: (property_identifier) @name value: {_FUNCTION}) @function
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: {_FUNCTION}) @function
(class_declaration name: (_) @name) @class
(call_expression function: (identifier) @call)
(call_expression function: (member_expression object: (_) @receiver property: (_) @call))
(new_expression constructor: (identifier) @call)
(new_expression constructor: (member_expression object: (_) @receiver property: (_) @call))
(arguments (identifier) @reference)
(import_statement source: (string) @module)
(import_statement (import_clause (identifier) @alias) source: (string) @module)
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (string) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias))) source: (string) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) source: (string) @module)
(export_statement "*" @alias source: (string) @module)
(export_statement "default" [(function_declaration name: (_) @default) (class_declaration name: (_) @default)])
(export_statement "default" value: (identifier) @default)
(assignment_expression left: (member_expression) @_l right: (identifier) @default (#eq? @_l "module.exports"))
{_REQUIRE}
(variable_declarator name: (identifier) @alias value: {_REQUIRE})
(variable_declarator name: (identifier) @alias value: (member_expression object: {_REQUIRE} property: (_) @imported))
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @imported) value: {_REQUIRE})
(variable_declarator name: (object_pattern (pair_pattern key: (_) @imported value: (_) @alias)) value: {_REQUIRE})
"""
_JSX = "(jsx_opening_element name: (identifier) @reference) (jsx_self_closing_element name: (identifier) @reference)"
_JAVASCRIPT = f"""{_SCRIPT} {_JSX}
(field_definition property: (_) @name value: {_FUNCTION}) @function
(class_heritage (identifier) @base)
"""
_TYPESCRIPT = f"""{_SCRIPT}
(public_field_definition name: (_) @name value: {_FUNCTION}) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(extends_clause value: (identifier) @base)
(implements_clause (type_identifier) @base)
(extends_type_clause (type_identifier) @base)
"""
_GO = """
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration name: (_)? @self type: (_) @owner))
  name: (_) @name) @function
(type_spec name: (_) @name) @class
(field_declaration !name type: (type_identifier) @base)
(call_expression function: (identifier) @call)
(call_expression function: (selector_expression operand: (_) @receiver field: (_) @call))
(composite_literal type: (type_identifier) @reference)
(argument_list (identifier) @reference)
(import_spec name: (_)? @alias path: (_) @module)
"""
_RUST = """
(function_item name: (_) @name) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(impl_item trait: (_)? @base type: (_) @name) @class
(call_expression function: (identifier) @call)
(call_expression function: (generic_function function: (identifier) @call))
(call_expression function: (field_expression value: (_) @receiver field: (_) @call))
(call_expression function: (scoped_identifier path: (_) @receiver name: (_) @call))
(token_tree (identifier) @call . (token_tree "("))
(struct_expression name: (type_identifier) @reference)
(arguments (identifier) @reference)
(use_declaration argument: (_) @module)
(mod_item name: (_) @module !body)
"""
_SHELL = """
(function_definition name: (_) @name) @function
(command name: (command_name (word) @call))
(command name: (command_name) @_c . argument: (_) @module (#any-of? @_c "source" "."))
"""

_ROWS = {
    ".js .jsx .mjs .cjs": Language("script", "tree_sitter_javascript:language", _JAVASCRIPT),
    ".ts .mts .cts": Language("script", "tree_sitter_typescript:language_typescript", _TYPESCRIPT),
    ".tsx": Language("script", "tree_sitter_typescript:language_tsx", _TYPESCRIPT + _JSX),
    ".go": Language("go", "tree_sitter_go:language", _GO),
    ".rs": Language("rust", "tree_sitter_rust:language", _RUST),
    ".sh .bash": Language("shell", "tree_sitter_bash:language", _SHELL),
}
LANGUAGES = {suffix: language for suffixes, language in _ROWS.items() for suffix in suffixes.split()}


def language_of(path: str) -> Language | None:
    return LANGUAGES.get(os.path.splitext(path)[1])


def is_source(path: str) -> bool:
    return path.endswith(".py") or bool(language_of(path))
