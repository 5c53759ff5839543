"""A command's declaration. Its function's signature drives argument binding, usage and errors."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from teban.core.errors import Refusal
from teban.core.names import WORDS_IN_A_NAME
from teban.core.state import Place, Sheet
from teban.core.values import Slot, find_slot, word_for
from teban.grammar.commands import OPENING_QUOTES, Argument, Assignment, CommandLine, Word

if TYPE_CHECKING:
    from teban.core.table import Table

REST, DICE, BLOCK, FIELDS = "rest", "dice", "block", "fields"

#: The rest of the line, as typed.
Rest = Annotated[str, REST]
#: The rest of the line, as dice or a number for `t.roll`.
Dice = Annotated[str, REST, DICE]
#: The rest of the message, whose later lines are then not run.
Block = Annotated[str, REST, BLOCK]
#: Every `field=value` that no keyword-only parameter takes.
Fields = Annotated[Sequence[Assignment], FIELDS]


class Parameter(Slot):
    def __init__(self, parameter: inspect.Parameter, annotation: Any) -> None:
        super().__init__(parameter.name.rstrip("_"), annotation)
        self.argument = parameter.name
        self.keyword = parameter.kind is parameter.KEYWORD_ONLY
        self.variadic = parameter.kind is parameter.VAR_POSITIONAL
        has_default = parameter.default is not parameter.empty
        self.default = parameter.default if has_default else None
        self.required = not (has_default or self.optional or self.variadic or FIELDS in self.marks)
        self.takes_name = self.holds(Sheet) and not self.holds(Place)

    def label(self, t: Table) -> str:
        return t.catalogue.find(f"field.{self.name}", t.language) or word_for(t, self.name, "parameter")

    def usage(self, t: Table) -> str:
        if FIELDS in self.marks:
            return word_for(t, "fields", "parameter")
        shown = "|".join([word_for(t, choice) for choice in self.choices if choice])
        if self.keyword:
            shown = f"{self.label(t)}={shown or '…'}"
        shown = shown or word_for(t, self.name, "parameter").upper() + "…" * self.variadic
        return shown if self.required else f"[{shown}]"


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """A function's parameters after the table."""
    hints = get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())[1:]
    return [Parameter(parameter, hints.get(parameter.name, str)) for parameter in parameters]


@dataclass(eq=False)
class Command:
    function: Callable[..., None]
    name: str
    aliases: tuple[str, ...]
    during: tuple[str, ...]
    spends: tuple[str, ...]
    gm: bool
    private: bool
    anywhere: bool
    example: str
    offered: Callable[[Table, Any], bool] | None
    more_help: Callable[[Table], None] | None

    @cached_property
    def _all_parameters(self) -> list[Parameter]:
        return parameters_of(self.function)

    @cached_property
    def me(self) -> Parameter | None:
        """The acting character, or a list of all that the sender could mean. Nobody types it."""
        return next((parameter for parameter in self._all_parameters[:1] if parameter.name == "me"), None)

    @cached_property
    def parameters(self) -> list[Parameter]:
        return self._all_parameters[1:] if self.me else self._all_parameters

    @cached_property
    def takes_block(self) -> bool:
        return any(BLOCK in parameter.marks for parameter in self.parameters)

    @cached_property
    def _positional(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if not parameter.keyword]

    @cached_property
    def _required(self) -> int:
        return sum(parameter.required for parameter in self._positional)

    @cached_property
    def _takes_fields(self) -> bool:
        return any(FIELDS in parameter.marks for parameter in self._positional)

    @cached_property
    def _keywords(self) -> dict[str, Slot]:
        return {parameter.name: parameter for parameter in self.parameters if parameter.keyword}

    def title(self, t: Table) -> str:
        """What to type, in the table's language."""
        handed_on = (word for word, command in t.rulebook.commands.items() if command is self)
        japanese = (alias for alias in chain(self.aliases, handed_on) if not alias.isascii())
        return "!" + (next(japanese, self.name) if t.language == "ja" else self.name)

    def usage(self, t: Table) -> str:
        return " ".join([self.title(t), *[parameter.usage(t) for parameter in self.parameters]])

    def summary(self, t: Table) -> str:
        written = t.catalogue.find(f"help.{self.name}", t.language)
        return written or " ".join((self.function.__doc__ or "").split())

    def sample(self, t: Table) -> str:
        return t.catalogue.templates(t.language).get(f"example.{self.name}") or self.example or self.usage(t)

    def misuse(self, t: Table, key: str, **values: object) -> Refusal:
        return Refusal(key, usage=self.usage(t), example=self.sample(t), **values)

    def bind(self, t: Table, line: CommandLine, following: str = "") -> tuple[list[Any], dict[str, Any]]:
        """The function's arguments after `t` and `me`. `following` is the message's later lines."""
        keywords: dict[str, Any] = {}
        loose: list[Argument] = []
        for argument in line.arguments:
            slot = find_slot(t, self._keywords, argument.field) if isinstance(argument, Assignment) else None
            if isinstance(slot, Parameter) and isinstance(argument, Assignment) and argument.operator == "=":
                keywords[slot.argument] = slot.read(t, argument.value)
            else:
                loose.append(argument)
        values = self._bind_positions(t, line, loose, following)
        for parameter in self.parameters:
            if parameter.keyword and parameter.argument not in keywords:
                if parameter.required:
                    raise self.misuse(t, "usage.missing", what=parameter.usage(t))
                keywords[parameter.argument] = parameter.default
        return values, keywords

    def _bind_positions(self, t: Table, line: CommandLine, loose: list[Argument], following: str) -> list[Any]:
        fields: list[Argument] = []
        if self._takes_fields:
            fields = [argument for argument in loose if isinstance(argument, Assignment)]
            loose = [argument for argument in loose if isinstance(argument, Word)]
        spare = len(loose) - self._required
        values: list[Any] = []
        for parameter in self._positional:
            if FIELDS in parameter.marks:
                values.append(fields)
            elif parameter.variadic:
                values += [self._read(t, parameter, argument) for argument in loose]
                loose = []
            elif REST in parameter.marks and (text := _rest(line, loose, following)):
                values.append(text)
                loose = []
            elif loose and (parameter.required or spare > 0):
                spare -= not parameter.required
                if parameter.takes_name and len(loose) > 1:
                    spare -= _join_name(t, loose)
                values.append(self._read(t, parameter, loose.pop(0)))
            elif parameter.required:
                raise self.misuse(t, "usage.missing", what=parameter.usage(t))
            else:
                values.append(parameter.default)
        if loose:
            key = "usage.leftover_fields" if self._takes_fields else "usage.leftover"
            raise self.misuse(t, key, text=_rest(line, loose, ""))
        return values

    def _read(self, t: Table, parameter: Parameter, argument: Argument) -> Any:
        if isinstance(argument, Assignment):
            raise self.misuse(t, "usage.unexpected_field", field=argument.field)
        if not argument.quoted and argument.text.startswith(OPENING_QUOTES):
            raise Refusal("usage.open_quote", text=argument.text)
        return parameter.read(t, argument.text)


def _join_name(t: Table, loose: list[Argument]) -> int:
    """Read the first words as one if they spell a character's name, quotes or no. Gives how many more it took."""
    words = list(takewhile(lambda word: isinstance(word, Word) and not word.quoted, loose[:WORDS_IN_A_NAME]))
    typed = [word[0] for word in words]
    count = t.view.name_length(typed) if len(typed) > 1 and not t.view.named(typed[0]) else 1
    if count > 1:
        loose[:count] = [Word(" ".join(typed[:count]), words[0].start)]
    return count - 1


def _rest(line: CommandLine, arguments: list[Argument], following: str) -> str:
    """The text of these arguments as typed, without any keywords that stood among them."""
    starts = [argument.start for argument in line.arguments]
    ends = dict(zip(starts, [*starts[1:], len(line.text)], strict=False))
    text = "".join([line.text[argument.start : ends[argument.start]] for argument in arguments])
    return f"{text}\n{following}".strip()
