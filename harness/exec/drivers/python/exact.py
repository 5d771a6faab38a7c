"""Runs a version's own code on exact fractions. The lab appends the call of `exactly`.

Every float, whether an argument or a literal, stands for its exact binary value. So the two runs start from the same
numbers, and differ only by the rounding of each operation.
"""

import ast
import builtins
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from types import CodeType, ModuleType
from typing import Any, NoReturn

# These take and give integers, or use only operations that a fraction has.
ALREADY_EXACT = "ceil comb factorial floor gcd inf isqrt lcm nan perm prod sumprod trunc".split()
# Kept apart from the exception, since the version may catch that.
departures: list[str] = []
is_loading = False


class LeftTheRationals(Exception):
    pass


def leave(cause: str) -> NoReturn:
    departures.append(cause)
    raise LeftTheRationals(cause)


class Exact(Fraction):
    """Takes the place of `float`."""

    def __new__(cls, number: Any = 0, denominator: Any = None) -> Any:
        if not isinstance(number, Fraction) and denominator is None:
            rounded = number if isinstance(number, int) else float(number)
            # Infinities stay as they are.
            if isinstance(rounded, float) and not math.isfinite(rounded):
                return rounded
            number = rounded
        return super().__new__(cls, number, denominator)

    def __float__(self) -> NoReturn:
        leave("a conversion to a float")

    def __str__(self) -> NoReturn:
        leave("a float's text")

    def __repr__(self) -> str:
        # A dataclass puts its defaults in a docstring.
        return repr(nearest_float(self)) if is_loading else str(self)

    def __format__(self, form: str, /) -> str:
        if not self:
            leave("the sign of a zero")
        return format(Fraction(self), form) if form else str(self)


def kept_exact(name: str) -> Callable[..., Any]:
    def method(self: Exact, *others: Any) -> Any:
        for other in others:
            if isinstance(other, float):
                if math.isfinite(other) or "mod" in name or "pow" in name:
                    leave("a library's float")
                # Beside an infinity, rounding changes nothing.
                return to_exact(getattr(nearest_float(self), name)(other))
        result = getattr(Fraction(self), name)(*(Fraction(it) if isinstance(it, Exact) else it for it in others))
        if isinstance(result, float | complex):
            leave("a fractional power")
        # Floats give a float for `//` too.
        return to_exact(Fraction(result) if "floordiv" in name and isinstance(result, int) else result)

    return method


for operation in "add sub mul truediv floordiv mod divmod pow".split():
    for side in ("", "r"):
        setattr(Exact, f"__{side}{operation}__", kept_exact(f"__{side}{operation}__"))
for operation in "neg pos abs round eq ne lt le gt ge".split():
    setattr(Exact, f"__{operation}__", kept_exact(f"__{operation}__"))


def converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, list | tuple):
        items = [converted(item, convert) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict):
        return {key: converted(item, convert) for key, item in value.items()}
    return convert(value)


def to_exact(value: Any) -> Any:
    return converted(value, lambda it: Exact(it) if isinstance(it, float | Fraction) else it)


def nearest_float(value: Any) -> Any:
    if isinstance(value, float) and math.isfinite(value):
        leave("a float that a library made")
    try:
        return value.numerator / value.denominator if isinstance(value, Fraction) else value
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def divisor(value: Any) -> Any:
    """One integer over another would be a float."""
    return Exact(value) if isinstance(value, int) else value


def exponent(value: Any) -> Any:
    """So would an integer to a negative power."""
    return Exact(value) if isinstance(value, int) and value < 0 else value


class Rewriter(ast.NodeTransformer):
    def through(self, function: str, node: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(f"__nxlab_{function}__", ast.Load()), [node], [])

    def operand(self, operation: ast.operator, node: ast.expr) -> ast.expr:
        function = {ast.Div: "divisor", ast.Pow: "exponent"}.get(type(operation))
        return self.through(function, node) if function else node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return self.through("literal", node) if isinstance(node.value, float) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        node.right = self.operand(node.op, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        node.value = self.operand(node.op, node.value)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node


def is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0) -> bool:
    return bool(a == b or abs(a - b) <= max(Exact(rel_tol) * max(abs(a), abs(b)), abs_tol))


def exact_math() -> ModuleType:
    def stand_in(name: str) -> Any:
        found = getattr(math, name)
        # A constant stays a float, which leaves the rationals as soon as it meets a fraction.
        return (lambda *_, **__: leave(f"math.{name}")) if callable(found) else found

    module = ModuleType("math")
    vars(module).update({name: stand_in(name) for name in dir(math) if not name.startswith("_")})
    vars(module).update({name: getattr(math, name) for name in ALREADY_EXACT if hasattr(math, name)})
    vars(module).update(
        fabs=lambda number: abs(Exact(number)),
        fsum=lambda numbers: sum(numbers, Exact()),
        pow=lambda base, power: operator.pow(Exact(base), power),
        isclose=is_close,
        isfinite=lambda number: not isinstance(number, float) or math.isfinite(number),
        isinf=lambda number: isinstance(number, float) and math.isinf(number),
        isnan=lambda number: isinstance(number, float) and math.isnan(number),
    )
    return module


def load(code: CodeType, scope: dict[str, Any]) -> None:
    global is_loading
    is_loading = True
    try:
        exec(code, scope)
    finally:
        is_loading = False


def exactly(source: str, function: str) -> Callable[..., Any]:
    own_math = exact_math()

    def load_module(name: str, *more: Any, **named: Any) -> ModuleType:
        return own_math if name == "math" else builtins.__import__(name, *more, **named)

    names = vars(builtins) | {"float": Exact, "__import__": load_module, "print": lambda *_, **__: None}
    names |= {"__nxlab_literal__": Exact, "__nxlab_divisor__": divisor, "__nxlab_exponent__": exponent}
    scope: dict[str, Any] = {"__name__": "version", "__builtins__": names}
    code = compile(ast.fix_missing_locations(Rewriter().visit(ast.parse(source))), "exact", "exec", dont_inherit=True)

    def call(*arguments: Any, **named: Any) -> Any:
        departures.clear()
        try:
            # In the call, so that a top level which leaves the rationals is inconclusive like any other code.
            if function not in scope:
                load(code, scope)
            return converted(scope[function](*to_exact(arguments), **to_exact(named)), nearest_float)
        except (TypeError, AttributeError):
            leave("code that takes floats but no fractions")
        finally:
            if departures:
                raise LeftTheRationals(departures[0])

    return call
