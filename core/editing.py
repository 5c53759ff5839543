"""Changing sheets, and telling each change to those who may know it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from teban.core import limits
from teban.core.dice import Roll
from teban.core.errors import Refusal
from teban.core.fields import Sight
from teban.core.names import clean_name, near_miss
from teban.core.sheets import Cell, band, find_cell, title
from teban.core.speech import GM
from teban.core.state import Actor, Place, Sheet
from teban.core.text import Text
from teban.core.values import NOTHING, as_integer, slots_of
from teban.grammar.commands import Assignment, fold, parse_arguments

if TYPE_CHECKING:
    from teban.core.table import Table

_GAUGE = re.compile(r"(-?[0-9]+)/([0-9]+)")
_COMMAS = ",，、､"
_NEXT_FIELD = re.compile(rf"[{_COMMAS}](?=[^\s{_COMMAS}=＝<>＜＞!(（]+[=＝])")
#: What a Japanese keyboard gives for the minus key.
_LONG_VOWELS = ("ー", "ｰ")


class Change(NamedTuple):
    cell: Cell
    old: Any
    roll: Roll | None = None

    def describe(self, t: Table) -> Text:
        cell = self.cell
        key = "edit.set" if self.old in (None, "", [], cell.value) else "edit.changed"
        if key == "edit.changed" and isinstance(cell.value, bool):
            key = "edit.turned_on" if cell.value else "edit.turned_off"
        text = Text(key, field=cell.label(t), old=cell.words(t, self.old), new=cell.words(t, cell.value))
        return text if self.roll is None else Text("edit.rolled", change=text, roll=str(self.roll))


def assign(
    t: Table, sheet: Sheet, assignments: Iterable[Assignment], *, trusted: bool, new: bool = False
) -> list[Change]:
    """Apply typed edits, saying nothing. Unless `trusted`, they are held to what a player may change."""
    changes = []
    for cell, assignment in _as_meant(t, sheet, assignments):
        if not trusted:
            require_editable(t, cell, new=new)
        old = copy(cell.value)
        changes.append(Change(cell, old, _apply(t, cell, assignment, trusted)))
        limits.check(len(sheet.extra), limits.FIELDS, "fields")
    keep(t, sheet)
    return changes


def _as_meant(t: Table, sheet: Sheet, assignments: Iterable[Assignment]) -> Iterator[tuple[Cell, Assignment]]:
    """Mend what would else be refused, or kept as a new field: commas between fields, and ー typed for a minus."""
    waiting = list(assignments)[::-1]
    while waiting:
        typed = waiting.pop()
        cell = find_cell(t, sheet, typed.field)
        if cell is None and typed.operator == "=" and typed.field.endswith(_LONG_VOWELS):
            stem = find_cell(t, sheet, typed.field[:-1].rstrip())
            if stem is not None and type(stem.value) is int:
                cell, typed = stem, typed._replace(field=stem.name, operator="-=")
        value, *more = _NEXT_FIELD.split(typed.value, maxsplit=1)
        value = value.rstrip(_COMMAS)
        if value.startswith(_LONG_VOWELS):
            value = "-" + value[1:]
        if _is_plain(cell, value):
            following = [each for text in more for each in parse_arguments(text)]
            if all(isinstance(each, Assignment) for each in following):
                waiting += cast(list[Assignment], following[::-1])
                typed = typed._replace(value=value)
        yield cell or Cell(sheet, clean_name(typed.field), None), typed


def _is_plain(cell: Cell | None, value: str) -> bool:
    """Whether a field takes a value in which a comma means nothing."""
    if cell is None or cell.slot is None:
        return _looks_numeric(value)
    return cell.slot.type in (int, bool) or bool(cell.slot.choices) or cell.name == "at"


def require_editable(t: Table, cell: Cell, *, new: bool = False) -> None:
    """Refuse a field that a player may not change, even on their own sheet."""
    if cell.seen >= Sight.GM:
        raise Refusal("edit.gm_only", field=cell.label(t))
    if cell.slot and cell.slot.field.governed and t.started and not new:
        raise Refusal("edit.governed", field=cell.label(t))


def keep(t: Table, sheet: Sheet) -> None:
    """A grid stores a square only once something has been said of it."""
    if isinstance(sheet, Place):
        t.map.keep(sheet)


def _apply(t: Table, cell: Cell, assignment: Assignment, trusted: bool) -> Roll | None:
    slot, text, operator = cell.slot, assignment.value, assignment.operator
    limits.check(len(text), limits.VALUE_LENGTH, "value")
    if slot is None:
        if operator != "=" and cell.value is None:
            raise Refusal("edit.no_field", name=title(cell.sheet), field=cell.name)
        numeric = isinstance(cell.value, int) if operator != "=" else _looks_numeric(text)
    else:
        numeric = slot.type is int and slot.field.parse is None and not (slot.optional and fold(text) in NOTHING)
    if numeric:
        return _apply_number(t, cell, assignment)
    if operator != "=":
        cell.value = _changed_list(t, cell, assignment)
    elif slot is None:
        cell.value = text or None
        cell.sheet.maxima.pop(cell.name, None)
    elif slot.optional and fold(text) in NOTHING:
        cell.value = None
    elif isinstance(cell.sheet, Actor) and slot.name == "at":
        cell.value = _position(t, text, trusted)
    else:
        cell.value = slot.read(t, text)
    return None


def _looks_numeric(text: str) -> bool:
    """A made-up field keeps dice as text, so that `damage=2d6` can be rolled later."""
    return as_integer(text) is not None or _GAUGE.fullmatch(fold(text)) is not None


def _apply_number(t: Table, cell: Cell, assignment: Assignment) -> Roll | None:
    text, roll, maxima = assignment.value, None, cell.sheet.maxima
    if assignment.operator == "=" and (cell.gauge or not cell.slot) and (gauge := _GAUGE.fullmatch(fold(text))):
        text, maxima[cell.name] = gauge[1], as_integer(gauge[2]) or 0
    number = as_integer(text)
    if number is None:
        rolled_before = len(t.faces)
        try:
            roll = t.throw(text)
        except Refusal as refusal:
            if not re.search(r"[\d{｛]", text):
                raise Refusal("input.number", field=cell.label(t), text=text) from None
            raise Refusal("input.in_field", field=cell.label(t), reason=refusal.text) from None
        number = roll.total
        if isinstance(cell.sheet, Actor) and cell.sheet.hidden and not t.controls(cell.sheet):
            t.unseen_faces += len(t.faces) - rolled_before
        if assignment.operator == "=" and cell.slot and cell.slot.field.dice:
            setattr(cell.sheet, cell.slot.field.dice, text)
    if assignment.operator != "=":
        number = (cell.value or 0) + (number if assignment.operator == "+=" else -number)
    elif cell.gauge and text == assignment.value and (cell.maximum is None or not t.started or number > cell.maximum):
        maxima[cell.name] = max(number, cell.maximum or 0) if t.started or number <= 0 else number
    limits.check(abs(number), limits.NUMBER, "number")
    cell.value = cell.slot.check_minimum(t, number) if cell.slot else number
    return None if t.secret_working else roll


def _changed_list(t: Table, cell: Cell, assignment: Assignment) -> list[Any]:
    if cell.slot is None or cell.slot.item is None:
        raise Refusal("edit.not_number", field=cell.label(t))
    items, typed = list(cell.value or ()), cell.slot.read(t, assignment.value)
    if assignment.operator == "+=":
        limits.check(len(items) + len(typed), limits.FIELDS, "items")
        return [*items, *typed]
    for item in typed:
        held = [fold(str(other)) for other in items]
        if fold(str(item)) not in held:
            raise Refusal("edit.not_in_list", field=cell.label(t), item=cell.slot.item.show(t, item))
        del items[held.index(fold(str(item)))]
    return items


def _position(t: Table, typed: str, trusted: bool) -> str:
    if not t.map:
        return clean_name(typed)
    place = t.map.find(typed)
    if not trusted and t.map.is_wall(place):
        raise Refusal("map.wall", place=place)
    return place


def unknown_fields(t: Table, changes: list[Change]) -> list[Text]:
    """A note on each new field that the ruleset does not know, in case it is a typo."""
    notes = []
    for cell, old, _ in changes:
        if cell.slot is None and old is None and cell.value is not None and t.rules.name:
            slots = slots_of(type(cell.sheet))
            labels = {fold(name): name for name in [*slots, *[slot.label(t) for slot in slots.values()]]}
            hint = near_miss(cell.name, labels.values())
            notes.append(Text("edit.unknown", field=cell.name, hint=hint))
    return notes


def report(t: Table, sheet: Sheet, changes: list[Change], before: Sight, cause: Text | str | None = None) -> None:
    """Announce changes, then let the ruleset react. `before` is the room's sight of the sheet beforehand."""
    after = t.room.sight(sheet)
    sight = min(before, after)
    owner = sheet.owner if isinstance(sheet, Actor) else None
    preparing = t.private and not t.started and t.is_gm and owner is None
    public: list[Text] = []
    secret: dict[tuple[str, ...], list[Text]] = {}
    for change in changes:
        cell = change.cell
        if cell.seen <= sight and not preparing:
            public.append(change.describe(t))
            continue
        if readers := _private_readers(t, change, owner):
            secret.setdefault(readers, []).append(change.describe(t))
        if cell.shows(sight) and not preparing and (not t.private or _band_moved(change)):
            public.append(cell.describe(t, sight))
    if after and not before and not preparing:
        t.speech.add(None, Text("edit.appears", name=sheet.name))
    for audience, words in [(None, public), *secret.items()]:
        if words:
            key = "edit.report" if cause is None else "edit.report_cause"
            t.speech.add(audience, Text(key, name=title(sheet), changes=words, cause=cause))
    for change in changes:
        if isinstance(sheet, Actor):
            t.rules.on_change.run(t, sheet, change.cell.name, change.old)
        elif isinstance(sheet, Place):
            t.rules.on_place_change.run(t, sheet, change.cell.name, change.old)


def _private_readers(t: Table, change: Change, owner: str | None) -> tuple[str, ...]:
    """The GM, and an owner who may know the field. Whoever is about to get the new value in a briefing is left out."""
    cell = change.cell
    if cell.slot and cell.slot.field.briefed and cell.value != change.old:
        return () if owner is None or t.gms == (owner,) else (GM,)
    return (GM, owner) if owner and cell.seen <= Sight.OWNER else (GM,)


def _band_moved(change: Change) -> bool:
    maximum = change.cell.maximum or 0
    return band(change.old or 0, maximum).key != band(change.cell.value or 0, maximum).key
