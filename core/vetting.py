"""Mistakes in a plugin's declarations, named when it loads and not left to fail in play."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, get_args, get_origin, get_type_hints

import msgspec

from teban.core.command import FIELDS, Parameter
from teban.core.fields import Field
from teban.core.flow.nodes import Node, Procedure, Step
from teban.core.flow.turns import Turns
from teban.core.plugin import Plugin, Ruleset
from teban.core.state import Actor, Locals, Place, Sheet, State
from teban.core.values import Slot, slots_of

#: What each option of a node is called with.
_CALLBACKS = {
    **dict.fromkeys(["function", "when", "until", "gm", "among"], "t"),
    **dict.fromkeys(["who", "order", "budget", "group", "waits", "default", "put_off", "notes"], "t, actor"),
    "audience": "t, locals",
    "remark": "t, view",
    "prompt": "t, view, actors",
}


def vet(plugin: Plugin) -> None:
    """Raise TypeError for the first mistake, saying what to write instead."""
    if plugin.name.split() != [plugin.name]:
        raise TypeError(f"the name {plugin.name!r} must be one word; a longer one goes in the catalogue's title")
    if plugin.options:
        _vet_struct(plugin.options, "options", msgspec.Struct, typed=True)
    for command in plugin.commands:
        _vet_function(command.function)
        for parameter in command.parameters:
            _vet_parameter(command.function, parameter)
    for question in plugin.questions.values():
        _vet_function(question.function)
        names = [parameter.name for parameter in question.parameters if not parameter.keyword]
        if len(names) not in (1, 2) or names[-1] == "me":
            raise TypeError(f"{question.name}() must take (t, me, answer, /, *, context…), or the same without me")
        _vet_parameter(question.function, question.answer)
    if isinstance(plugin, Ruleset):
        _vet_ruleset(plugin)


def _vet_ruleset(rules: Ruleset) -> None:
    _vet_struct(rules.actor, "actor", Actor, typed=True)
    _vet_struct(rules.place, "place", Place, typed=True)
    _vet_struct(rules.state, "state", State, typed=True)
    for declaration in rules.declarations.values():
        _vet_function(declaration.function)
        if sum(not parameter.keyword for parameter in declaration.parameters) != 1:
            raise TypeError(f"{declaration.name}() must take (t, me, /, *, context…)")
    nodes = [node for root in filter(None, [rules.flow, *rules.procedures]) for node in _nodes(root, "rules.flow")]
    for node in nodes:
        _vet_callbacks(node)
        if isinstance(node, Procedure) and node.locals:
            _vet_struct(node.locals, "locals", Locals)
    budgets = [node.budget for node in nodes if isinstance(node, Turns)]
    if not any(map(callable, budgets)):
        actions = {action for budget in budgets if not callable(budget) for action in budget or ()}
        for command in rules.commands:
            if unknown := [action for action in command.spends if action not in actions]:
                raise TypeError(f"!{command.name} spends {unknown[0]!r}, which is in no Turns(budget=…)")


def _nodes(node: object, parent: str) -> Iterator[Node]:
    if not isinstance(node, Node):
        raise TypeError(f"{parent} holds a {type(node).__name__} where a node belongs")
    if not isinstance(node.name, str):
        raise TypeError(f'a {type(node).__name__} takes its name first, as in {type(node).__name__}("round", …)')
    yield node
    for child in node.children():
        yield from _nodes(child, repr(node.name))


def _vet_callbacks(node: Node) -> None:
    for option, function in vars(node).items():
        wanted = _CALLBACKS.get(option)
        if wanted and inspect.isfunction(function):
            try:
                inspect.signature(function).bind(*wanted.split(","))
            except TypeError:
                what = f"the step {node.name}()" if isinstance(node, Step) else f"{option}= of {node.name!r}"
                raise TypeError(f"{what} must take ({wanted})") from None


def _vet_function(function: Callable[..., object]) -> None:
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise TypeError(f"{function.__name__}() must be a plain function, with no async or yield; wait with t.ask")
    if next(iter(inspect.signature(function).parameters), "me") == "me":
        raise TypeError(f"{function.__name__}() must take the table, t, first")


def _vet_parameter(function: Callable[..., object], parameter: Parameter) -> None:
    if FIELDS not in parameter.marks and not parameter.readable:
        raise TypeError(f"nobody can type the {parameter.argument} of {function.__name__}(); {_advice(parameter)}")


def _advice(slot: Slot) -> str:
    return f"in place of {inspect.formatannotation(slot.type)} use int, bool, str or a Literal, or add Field(parse=…)"


def _vet_struct(struct: Any, role: str, base: type, *, typed: bool = False) -> None:
    """`typed` is for a struct whose fields people set."""
    if base not in getattr(struct, "__mro__", ()):
        raise TypeError(f"{role}= takes a subclass of {base.__name__}, not {struct!r}")
    _vet_fields(struct, needs_defaults=base is not Locals)
    for slot in slots_of(struct).values() if typed else ():
        if not slot.readable:
            raise TypeError(f"nobody can type {struct.__name__}.{slot.name}; {_advice(slot)}, or mark it INTERNAL")


def _vet_fields(struct: Any, *, needs_defaults: bool) -> None:
    annotated = inspect.get_annotations(struct)
    for name, value in vars(struct).items():
        if name.islower() and name[0] != "_" and name not in annotated and isinstance(value, int | str | list | Field):
            raise TypeError(f"{struct.__name__}.{name} has no annotation, so it is no field and would not be stored")
    for field in msgspec.structs.fields(struct):
        where = f"{struct.__name__}.{field.name}"
        if _holds_sheet(field.type, set()):
            raise TypeError(f"{where} would store a copy; keep a character's id or a place's name instead")
        if field.required and needs_defaults and not (issubclass(struct, Sheet) and field.name in ("name", "id")):
            raise TypeError(f"{where} needs a default")
        if isinstance(field.default, Field):
            raise TypeError(f"{where} has a Field for its default; write {field.name}: Annotated[int, Field(…)] = 0")
        if field.default is not msgspec.NODEFAULT:
            try:
                msgspec.json.decode(msgspec.json.encode(field.default), type=field.type)
            except (msgspec.ValidationError, TypeError) as error:
                raise TypeError(f"{where} cannot be stored with the default {field.default!r}: {error}") from None


def _holds_sheet(annotation: Any, seen: set[type]) -> bool:
    inner = list(get_args(annotation))
    kind = get_origin(annotation) or annotation
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct) and kind not in seen:
        if issubclass(kind, Actor | Place):
            return True
        seen.add(kind)
        inner += get_type_hints(kind).values()
    return any(_holds_sheet(each, seen) for each in inner)
