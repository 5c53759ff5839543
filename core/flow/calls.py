"""Functions that run later, stored by name with their context."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from teban.core.command import Parameter, parameters_of
from teban.core.state import Actor, Call, Place
from teban.core.values import Slot

if TYPE_CHECKING:
    from teban.core.table import Table


def _store(value: object) -> Any:
    if isinstance(value, Actor):
        return value.id
    if isinstance(value, Place):
        return value.name
    return [_store(item) for item in value] if isinstance(value, list) else msgspec.to_builtins(value)


def _load(t: Table, slot: Slot, stored: Any) -> Any:
    if stored is None:
        return None
    if slot.holds(Actor):
        return t.actor(stored)
    if slot.holds(Place):
        return t.map.place(stored)
    if slot.item is not None:
        return [_load(t, slot.item, item) for item in stored]
    return msgspec.convert(stored, slot.type, str_keys=True)


class Continuation:
    def __init__(self, function: Callable[..., None]) -> None:
        self.function = function
        self.name = function.__name__

    @cached_property
    def parameters(self) -> list[Parameter]:
        return parameters_of(self.function)

    def pack(self, t: Table, actor: Actor | None, context: dict[str, object]) -> Call:
        call = Call(self.name, actor.id if actor else None, {name: _store(value) for name, value in context.items()})
        # Fail now, with the command that is at fault, and not when the answer comes.
        if unknown := set(context) - set(self.context(t, call)):
            raise TypeError(f"{self.name}() has no keyword-only parameter {unknown.pop()!r}")
        return call

    def context(self, t: Table, call: Call) -> dict[str, Any]:
        return {
            p.argument: _load(t, p, call.arguments[p.argument]) if p.argument in call.arguments else _default(self, p)
            for p in self.parameters
            if p.keyword
        }


def _default(continuation: Continuation, parameter: Parameter) -> Any:
    if parameter.required:
        raise TypeError(f"{continuation.name}() needs {parameter.argument}=")
    return parameter.default


class Declaration(Continuation):
    def __init__(self, function: Callable[..., None], rank: int) -> None:
        super().__init__(function)
        self.rank = rank
