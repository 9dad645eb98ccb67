"""A study's scenarios, methods and metrics: built in by name, or the user's own."""

import ast
import dis
import functools
import hashlib
import inspect
import numbers
from collections.abc import Iterable, Mapping
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

_READS = ("LOAD_GLOBAL", "LOAD_DEREF")


class Entry(NamedTuple):
    """`label` names it in the results. `target` is a built-in name, a function or an estimator."""

    label: str
    target: Any
    options: dict[str, Any]

    @property
    def built_in(self) -> bool:
        return isinstance(self.target, str)

    def definition(self) -> dict[str, Any]:
        """What a manifest records, so that a changed entry is told from the one that ran."""
        kind = "name" if self.built_in else "custom"
        return {kind: _plain(self.target), "options": _plain(self.options)}


def read_entries(field: str, given: Any, options: Any) -> tuple[Entry, ...]:
    """Entries from names such as "isomap(n_neighbors=5)", objects, and {label: either}."""
    entries = [_entry(label, target) for label, target in _labelled(given)]
    labels = [entry.label for entry in entries]
    if not entries:
        raise ValueError("Give at least one.")
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(f"{repeated[0]!r} is listed twice. Use {{label: ...}} to name each one.")
    options_field = f"{field.removesuffix('s')}_options"
    if not isinstance(options, Mapping):
        raise ValueError(f"{options_field} must be a mapping such as {{name: {{option: value}}}}.")
    for label, own in options.items():
        if label not in labels or not isinstance(own, Mapping):
            raise ValueError(
                f"{options_field} has {label!r}: {own!r}. It must map one of "
                f"{', '.join(labels)} to a mapping of options."
            )
        entries[labels.index(label)].options.update(own)
    return tuple(entries)


def _labelled(given: Any) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        return [(str(label), target) for label, target in given.items()]
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [pair for each in given for pair in _labelled(each)]
    return [(None, given)]


def _entry(label: str | None, target: Any) -> Entry:
    if isinstance(target, str):
        name, bracket, arguments = target.strip().partition("(")
        options = _keywords(target, arguments) if bracket else {}
        return Entry(label or target.strip(), name.strip(), options)
    if inspect.isclass(target):
        raise ValueError(f"Pass an instance, {target.__name__}(), not the class.")
    if not (callable(target) or hasattr(target, "fit_transform")):
        raise ValueError(f"{target!r} is not a name, a function or an estimator.")
    return Entry(label or getattr(target, "__name__", type(target).__name__), target, {})


def _keywords(text: str, arguments: str) -> dict[str, Any]:
    try:
        call = ast.parse(f"f({arguments}", mode="eval").body
        if isinstance(call, ast.Call) and not call.args:
            return {
                str(each.arg): each.value.id
                if isinstance(each.value, ast.Name)
                else ast.literal_eval(each.value)
                for each in call.keywords
            }
    except (SyntaxError, ValueError):
        pass
    raise ValueError(f"Cannot read {text!r}. Write it as name(option=value, ...).")


def _plain(value: Any, depth: int = 0) -> Any:
    """`value` as JSON data that is the same in every process."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value if value == value else "nan"
    name = getattr(value, "__qualname__", type(value).__qualname__)
    if depth > 8:
        return name
    plain = functools.partial(_plain, depth=depth + 1)
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, functools.partial):
        return plain([value.func, value.args, value.keywords])
    if hasattr(value, "get_params") and not inspect.isclass(value):
        return {name: plain(value.get_params(deep=False))}
    if inspect.isfunction(value):
        return {name: _fingerprint(value)}
    return name


def _fingerprint(function: FunctionType) -> str:
    """A digest of a function's code, its defaults, and the constants that it reads from outside."""
    outside = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)

    def described(code: CodeType) -> list[Any]:
        # Not co_names, which also holds attributes: `X.n` must not depend on a variable n.
        steps = dis.get_instructions(code)
        read = [outside.get(each.argval) for each in steps if each.opname in _READS]
        constants = [each if _is_constant(each) else None for each in (*code.co_consts, *read)]
        inner = [described(each) for each in code.co_consts if isinstance(each, CodeType)]
        return [code.co_code, code.co_names, constants, inner]

    defaults = _plain([function.__defaults__, function.__kwdefaults__])
    return hashlib.sha256(repr([described(function.__code__), defaults]).encode()).hexdigest()[:12]


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, str | numbers.Number)
