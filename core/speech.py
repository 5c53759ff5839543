"""What a command says, and to whom."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from teban.core.messages import Part
from teban.core.state import Actor
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.table import Table

#: Whoever holds the GM seat. No user id looks like it, since each has a slash.
GM = "gm"

#: `GM`, a user id, a character (its owner, or else the GM), or several of those.
Audience: TypeAlias = "str | Actor | Iterable[Audience]"
_PLAIN, _SEQUENCES = (str, int), (list, tuple)


class Line(Struct, frozen=True):
    #: None is the room.
    to: tuple[str, ...] | None
    part: Part
    #: What happened goes in the log. An answer to a query does not.
    logged: bool
    #: False for a line that only the log gets.
    sent: bool = True
    #: The users, or `GM`, that it calls on.
    calls: tuple[str, ...] = ()


def readers(audience: Audience) -> tuple[str, ...]:
    if isinstance(audience, str):
        return (audience,)
    if isinstance(audience, Actor):
        return (audience.owner or GM,)
    found: list[str] = []
    for member in audience:
        found += (member.owner or GM,) if isinstance(member, Actor) else readers(member)
    return tuple(dict.fromkeys(found))


def actors_in(values: Iterable[object]) -> list[Actor]:
    """Every character that the values of a text name."""
    found = []
    for value in values:
        if isinstance(value, _PLAIN):
            continue
        if isinstance(value, Text):
            found += actors_in(value.values.values())
        elif isinstance(value, _SEQUENCES):
            found += actors_in(value)
        elif isinstance(value, Actor):
            found.append(value)
    return found


class Speech:
    def __init__(self, t: Table) -> None:
        self._t = t
        self.lines: list[Line] = []

    def add(self, to: tuple[str, ...] | None, text: Text | Part, *, logged: bool = True) -> None:
        part = text if isinstance(text, Part) else Part(self._t.render(text).rstrip())
        self.lines.append(Line(to, part, logged))

    def witnesses(self, actors: list[Actor]) -> tuple[str, ...] | None:
        """Who is told of something that these characters do: the room, unless that would give one away."""
        t = self._t
        present = t.flow.audience() if t.in_procedure else None
        if present is None:
            if t.room.sees_all(actors):
                return None
            present = readers(actors)
        return (GM, *[user for user in present if user != GM and t.view_of(user).sees_all(actors)])
