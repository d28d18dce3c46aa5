"""Expression trees as the expressions of a dataframe library."""

import datetime
import functools
import operator
from collections.abc import Callable
from typing import Any

from .expressions import literal_value
from .loop import Json, Skip

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


class Builder:
    """For a library whose expressions overload Python's operators, and have `is_null` and `is_in`."""

    def column(self, name: str) -> Any:
        raise NotImplementedError

    def field(self, operand: Any, name: str) -> Any:
        raise NotImplementedError

    def values(self, values: list[Any], of: str) -> Any:
        """The operand of `is_in`."""
        raise NotImplementedError

    def literal(self, value: Any, of: str) -> Any:
        raise NotImplementedError

    def cast(self, operand: Any, own: str, to: str) -> Any:
        raise NotImplementedError

    def negate(self, operand: Any) -> Any:
        return -operand

    def remainder(self, left: Any, right: Any) -> Any:
        """With the sign of `left`."""
        return left % right

    def null_safe_equal(self, left: Any, right: Any) -> Any:
        raise NotImplementedError

    def is_not_null(self, operand: Any) -> Any:
        raise NotImplementedError

    def between(self, operand: Any, low: Any, high: Any) -> Any:
        raise NotImplementedError

    def coalesce(self, operands: list[Any]) -> Any:
        raise NotImplementedError

    def when(self, condition: Any, then: Any, otherwise: Any) -> Any:
        raise NotImplementedError

    def build(self, node: Json, to: str = "boolean") -> Any:
        """The node as an expression of that type. Such libraries do not coerce as SQL does, so each step is spelled."""
        if node["op"] == "literal" and node["value"] is None:
            return self.literal(None, to)
        built = self._build(node)
        return built if node["type"] == to else self.cast(built, node["type"], to)

    def _own(self, node: Json) -> Any:
        return self.build(node, node["type"])

    def _build(self, node: Json) -> Any:
        op, args, own = node["op"], node.get("args", []), node["type"]
        if node.get("alike", []) is None:
            raise Skip("the operands have no one type")
        alike = [self._own(operand) for operand in node.get("alike", [])]
        match op:
            case "literal":
                return self.literal(literal_value(node), own)
            case "column":
                return self.column(node["name"])
            case "field":
                return self.field(self._own(args[0]), node["name"])
            case "cast":
                return self.build(args[0], own)
            case "<=>":
                return self.null_safe_equal(*alike)
            case _ if op in _COMPARISONS:
                return _COMPARISONS[op](*alike)
            case "in":
                return self._is_in(alike, node["alike"][1:])
            case "between":
                return self.between(*alike)
            case "not-in" | "not-between":
                return ~self._build({**node, "op": op.removeprefix("not-")})
            case "and":
                return self.build(args[0]) & self.build(args[1])
            case "or":
                return self.build(args[0]) | self.build(args[1])
            case "not":
                return ~self.build(args[0])
            case "is-null":
                return self._own(args[0]).is_null()
            case "is-not-null":
                return self.is_not_null(self._own(args[0]))
            case "negate":
                return self.negate(self.build(args[0], own))
            case "%":
                return self.remainder(self.build(args[0], own), self.build(args[1], own))
            case _ if op in _ARITHMETIC:
                return _ARITHMETIC[op](*(self.build(arg, own) for arg in args))
            case "coalesce":
                return self.coalesce([self.build(arg, own) for arg in args])
            case "case":
                result = self.build(args[-1], own) if len(args) % 2 else self.literal(None, own)
                for condition, then in reversed(list(zip(args[::2], args[1::2]))):
                    result = self.when(self.build(condition), self.build(then, own), result)
                return result
        raise Skip(f"the library has no `{op}`")

    def _is_in(self, operands: list[Any], items: list[Json]) -> Any:
        subject, *others = operands
        # `is_in` takes constants alone, and a NULL among them does not make its answer NULL.
        if all(item["op"] == "literal" and item["value"] is not None for item in items):
            return subject.is_in(self.values([literal_value(item) for item in items], items[0]["type"]))
        return functools.reduce(operator.or_, (subject == other for other in others))


def version_of(request: Json) -> int | datetime.datetime | None:
    """The version or the time of a `read`, which such libraries take as one argument."""
    if request["time"] is None:
        version: int | None = request["version"]
        return version
    return datetime.datetime.fromtimestamp(0, datetime.timezone.utc) + datetime.timedelta(milliseconds=request["time"])
