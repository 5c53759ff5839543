"""Reading a typed word as the type that a field or parameter declares, and wording a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from msgspec import Struct

from teban.core import limits
from teban.core.errors import Refusal
from teban.core.fields import Field, Sight
from teban.core.messages import Member
from teban.core.state import Actor, Place, Sheet, State
from teban.core.text import LANGUAGES, Catalogue, Text
from teban.grammar.commands import fold, fold_name

if TYPE_CHECKING:
    from teban.core.table import Table

_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_LIST_SEPARATOR = re.compile(r"[,，、､]")
_TRUE = frozenset({"yes", "y", "true", "on", "1", "はい", "オン", "あり", "有効"})
_FALSE = frozenset({"no", "n", "false", "off", "0", "いいえ", "オフ", "なし", "無効"})
NOTHING = frozenset({"", "-", "none", "なし"})


def as_integer(text: str) -> int | None:
    """The whole number that was typed, in either width. None for anything else."""
    folded = fold(text)
    if not _INTEGER.fullmatch(folded):
        return None
    limits.check(abs(int(folded)), limits.NUMBER, "number")
    return int(folded)


def as_boolean(text: str) -> bool | None:
    """Yes or no, as in on, off, はい and なし. None for anything else."""
    folded = fold(text)
    return True if folded in _TRUE else False if folded in _FALSE else None


def match_word(t: Table, text: str, words: Iterable[str], section: str = "value") -> str | None:
    """The word that was typed, as itself or as any catalogue's `section.WORD`."""
    return _spellings(t.catalogue, section, tuple(words)).get(fold(text))


@lru_cache(maxsize=256)
def _spellings(catalogue: Catalogue, section: str, words: tuple[str, ...]) -> dict[str, str]:
    """Every way to type these words. A word itself wins over another's translation."""
    pairs = [(word, word) for word in words]
    pairs += [(catalogue.find(f"{section}.{w}", language) or w, w) for w in words for language in LANGUAGES]
    return {fold(spelling): word for spelling, word in reversed(pairs)}


def word_for(t: Table, word: str, section: str = "value") -> str:
    """A word of the rules in the table's language."""
    return t.catalogue.find(f"{section}.{word}", t.language) or word


def wrong_word(t: Table, label: str, text: str, words: Iterable[str]) -> Refusal:
    """The refusal of a text that is none of the words that something takes. It lists them."""
    return Refusal("input.choice", field=label, text=text, choices=[word_for(t, word) for word in words if word])


class Slot:
    """A named, typed space for a value: a field of a sheet, an option, or a parameter of a command."""

    def __init__(self, name: str, annotation: Any) -> None:
        self.name = name
        self.field = Field()
        self.optional = False
        self.marks: tuple[object, ...] = ()
        self.type = self._unwrap(annotation)
        self.origin = get_origin(self.type) or self.type
        self.choices: tuple[str, ...] = get_args(self.type) if self.origin is Literal else ()
        self.item = Slot(name, get_args(self.type)[0]) if self.origin is list else None
        self._reader = next((reader for kind, reader in _READERS if self.holds(kind)), None)

    def _unwrap(self, annotation: Any) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            inner = self._unwrap(arguments[0])
            self.marks += arguments[1:]
            self.field = next((mark for mark in arguments[1:] if isinstance(mark, Field)), self.field)
            return inner
        if origin in (Union, UnionType) and NoneType in arguments and len(arguments) == 2:
            self.optional = True
            return self._unwrap(arguments[arguments.index(NoneType) - 1])
        return annotation

    def holds(self, kind: type) -> bool:
        return isinstance(self.origin, type) and issubclass(self.origin, kind)

    def label(self, t: Table) -> str:
        return word_for(t, self.name, "field")

    def read(self, t: Table, text: str) -> Any:
        limits.check(len(text), limits.VALUE_LENGTH, "value")
        if self.field.parse is not None:
            return self.field.parse(t, text)
        if self.item is not None:
            items = [] if fold(text) in NOTHING else _LIST_SEPARATOR.split(text)
            return [self.item.read(t, item.strip()) for item in items if item.strip()]
        if self.choices:
            choice = match_word(t, text, self.choices)
            if choice is None:
                raise wrong_word(t, self.label(t), text, self.choices)
            return choice
        if self._reader is None:
            raise TypeError(f"{self.name}: no way to read a {self.type!r}; annotate it with Field(parse=…)")
        return self._reader(self, t, text)

    @property
    def readable(self) -> bool:
        """Whether anyone could type a value for it."""
        if self.field.parse or self.choices:
            return True
        return self.item.readable if self.item else self._reader is not None

    def check_minimum(self, t: Table, number: int) -> int:
        limits.check(abs(number), limits.NUMBER, "number")
        if self.field.minimum is not None and number < self.field.minimum:
            raise Refusal("input.minimum", field=self.label(t), minimum=self.field.minimum)
        return number

    def show(self, t: Table, value: object) -> object:
        """A value as a placeholder's value."""
        if self.field.show is not None:
            return self.field.show(value)
        if value is None or value == "" or value == []:
            return Text("value.none")
        if isinstance(value, bool):
            return Text("value.yes" if value else "value.no")
        if self.item is not None and isinstance(value, list):
            return [self.item.show(t, item) for item in value]
        return word_for(t, str(value)) if self.choices else value


def _read_boolean(slot: Slot, t: Table, text: str) -> bool:
    value = as_boolean(text)
    if value is None:
        raise Refusal("input.choice", field=slot.label(t), text=text, choices=[Text("value.yes"), Text("value.no")])
    return value


def _read_integer(slot: Slot, t: Table, text: str) -> int:
    value = as_integer(text)
    if value is None:
        raise Refusal("input.integer", field=slot.label(t), text=text)
    return slot.check_minimum(t, value)


def _read_place(slot: Slot, t: Table[Actor, State, Place], text: str) -> Place:
    return t.map.place(t.map.find(text))


def _read_sheet(slot: Slot, t: Table[Actor, State, Place], text: str) -> Sheet:
    """A character, or else a place, or else the table's own state."""
    if not t.view.named(text):
        if place := t.map.lookup(text):
            return t.map.place(place)
        if slots_of(t.rules.state) and match_word(t, text, ["table"], "sheet"):
            return t.state
    return t.view.find(text)


_READERS: tuple[tuple[type, Callable[[Slot, Table, str], object]], ...] = (
    (bool, _read_boolean),
    (int, _read_integer),
    (str, lambda slot, t, text: text),
    (Actor, lambda slot, t, text: t.view.find(text)),
    (Place, _read_place),
    (Sheet, _read_sheet),
    (Member, lambda slot, t, text: t.session.find_member(text)),
)


def _declared_slots(struct: type[Struct]) -> dict[str, Slot]:
    hints = get_type_hints(struct, include_extras=True)
    slots = [Slot(name, hints[name]) for name in struct.__struct_fields__]
    return {slot.name: slot for slot in slots if slot.field.seen < Sight.RULES}


#: The fields of a struct that people can see or type.
slots_of: Callable[[type[Struct]], dict[str, Slot]] = cache(_declared_slots)


def find_slot(t: Table, slots: dict[str, Slot], typed: str) -> Slot | None:
    folded = fold(typed)
    if folded in slots:
        return slots[folded]
    for slot in slots.values():
        if slot.field.aliases and folded in map(fold_name, slot.field.aliases):
            return slot
    name = match_word(t, typed, slots, "field")
    return None if name is None else slots[name]
