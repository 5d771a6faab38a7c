"""Makes pairs of a published package's function and a mutant of it. Usage: mutants.py FOLDER"""

import ast
import copy
import importlib
import importlib.util
import inspect
import sys
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pairs import HALVES, Pair, rank

# None of these modules writes a file or opens a connection, which matters since the peers have no sandbox.
MODULES = """
    base58 bech32 click.formatting humanize.filesize humanize.number idna.core inflection jinja2.filters
    markdown_it.common.utils mdurl._decode mdurl._encode packaging.utils rich.cells rich.filesize slugify.slugify
    soupsieve.css_parser urllib3.util.url validators.card validators.cron validators.finance validators.iban
    validators.ip_address validators.url w3lib.html w3lib.url webcolors._html5 webcolors._normalization werkzeug.http
"""
MUTANTS_PER_FUNCTION = 8
MUTANTS_PER_PACKAGE = 24
OTHER_OPERATOR: dict[type[ast.AST], type[ast.AST]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
}


def type_text(hint: Any) -> str | None:
    """Returns the part of a type that all four tools can draw, if it has one."""
    if hint in (bool, int, float, str, bytes):
        return str(hint.__name__)
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        choices = [text for text in map(type_text, parts) if text]
        return " | ".join(choices + ["None"] * (type(None) in parts)) if choices else None
    if getattr(origin, "__name__", "") in ("list", "Iterable", "Sequence") and parts and (item := type_text(parts[0])):
        return f"list[{item}]"
    return None


def parameter_types(function: Any, module: types.ModuleType) -> dict[str, str] | None:
    """Returns `None` if a parameter that every call needs has no such type."""
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        hint = parameter.annotation
        try:
            text = type_text(eval(hint, vars(module)) if isinstance(hint, str) else hint)
        except NameError:
            text = None
        if text and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            found[name] = text
        elif parameter.default is parameter.empty:
            return None
    return found or None


def with_absolute_imports(module: types.ModuleType) -> ast.Module:
    tree = ast.parse(inspect.getsource(module))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            node.module = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
            node.level = 0
    return tree


def mutable_nodes(tree: ast.Module, function: str) -> list[ast.AST]:
    """Lists the nodes in the bodies of the function and of the private helpers that it names, but not in a `raise`."""
    definitions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    named = {node.id for node in ast.walk(definitions[function]) if isinstance(node, ast.Name)}
    helpers = [name for name in definitions if name.startswith("_") and name in named]
    pending: list[ast.AST] = [statement for name in (function, *helpers) for statement in definitions[name].body]
    nodes = []
    while pending:
        node = pending.pop()
        is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_a_docstring and not isinstance(node, ast.Raise):
            nodes.append(node)
            pending.extend(ast.iter_child_nodes(node))
    return nodes


def mutate(node: ast.AST) -> bool:
    """Changes an operator or a constant in place. Returns whether the node has one."""
    if isinstance(node, ast.Compare) and (other := OTHER_OPERATOR.get(type(node.ops[-1]))):
        node.ops[-1] = typing.cast(ast.cmpop, other())
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and (other := OTHER_OPERATOR.get(type(node.op))):
        vars(node)["op"] = other()
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        node.value = not node.value
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        node.value += 1
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and node.value:
        node.value = node.value[:-1]
    else:
        return False
    return True


def mutants_of(module_name: str) -> Iterator[tuple[Pair, str, str]]:
    module = importlib.import_module(module_name)
    tree = with_absolute_imports(module)
    names = {node.name for node in tree.body if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")}
    for name in sorted(names):
        function = getattr(module, name)
        if not (of := parameter_types(function, module)):
            continue
        parameters = inspect.signature(function).parameters
        arguments = ", ".join(
            it if parameters[it].kind == inspect.Parameter.POSITIONAL_ONLY else f"{it}={it}" for it in of
        )
        positions = [at for at, node in enumerate(mutable_nodes(tree, name)) if mutate(copy.deepcopy(node))]
        for position in sorted(positions, key=lambda at: rank(f"{module_name}.{name}-{at}"))[:MUTANTS_PER_FUNCTION]:
            mutant = copy.deepcopy(tree)
            mutate(mutable_nodes(mutant, name)[position])
            pair = Pair(f"{module_name}.{name}-{position}", name, of)
            yield pair, pair.with_entry(ast.unparse(tree), arguments), pair.with_entry(ast.unparse(mutant), arguments)


def main(folder: Path) -> None:
    modules = MODULES.split()
    packages = sorted({module.partition(".")[0] for module in modules}, key=rank)
    for position, package in enumerate(packages):
        mutants = [it for module in modules if module.partition(".")[0] == package for it in mutants_of(module)]
        for pair, old, new in sorted(mutants, key=lambda it: rank(it[0].name))[:MUTANTS_PER_PACKAGE]:
            pair.write(folder / HALVES[position % 2] / "mutants" / pair.name, old, new)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
