"""The table as a ruleset sees it while one command runs. This part holds the game; the other modules hold the rest."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec
from propcache.api import under_cached_property

from teban.core import editing, roster
from teban.core.errors import Refusal
from teban.core.flow.runner import Flow
from teban.core.maps import Map
from teban.core.sheets import Cell
from teban.core.shelf import Shelf
from teban.core.speech import Speech
from teban.core.state import A, Actor, Game, P, S, Sheet, State
from teban.core.table.playing import Playing
from teban.core.table.rolling import Rolling
from teban.core.text import Text
from teban.core.values import slots_of
from teban.core.view import View
from teban.grammar.commands import Assignment

if TYPE_CHECKING:
    from teban.core.history import Header
    from teban.core.plugin import Plugin
    from teban.core.session import Session

T = TypeVar("T")


class Table(Rolling[A], Playing[A], Generic[A, S, P]):
    """`Table[MyActor, MyState, MyPlace]`. Change its actors and state freely: a refusal or an error undoes it all."""

    def __init__(self, session: Session, line: str = "") -> None:
        # For core alone.
        self.session: Session = session
        self.header = session.header
        self.rulebook = session.rulebook
        self.rules = session.rulebook.rules
        self.catalogue = session.rulebook.catalogue
        self.speech = Speech(self)
        self.flow = Flow(self)
        self.in_procedure = False
        self.sent_at = session.sent_at
        # How many of `faces` were for a hidden character. Refusing an undo because of those would give it away.
        self.unseen_faces = 0
        # After `!undo` or `!redo`, changes to the game are not kept.
        self.rewound = False
        # It released or erased the log, which no undo takes back.
        self.lasting = False
        self._views: dict[str | None, View[A]] = {}
        self._options: dict[type, tuple[Header, Any]] = {}
        self._cache: dict[str, Any] = {}

        #: What was typed.
        self.line = line
        #: Who typed it. None when the clock is acting.
        self.user = session.person
        #: Whether the answer goes to the sender in private. Set it to make that so.
        self.private = session.direct
        #: The character named by `!as`.
        self.acting_as: A | None = None
        #: The sides and the face of each die that this command has rolled so far.
        self.faces: list[tuple[int, int]] = []
        #: The character that `t.roll` is rolling for, whose variables an `expand` hook should use.
        self.rolling_for: Actor | None = None
        #: Set by an `expand` hook that filled in a secret number. The room is then shown totals, never the working.
        self.secret_working = False
        #: Set it when the command shows something hidden, so that a player cannot peek and then undo.
        self.revealed = False
        #: The time, in seconds since the epoch. Use it in place of the system's clock.
        self.now = session.now

    def switch(self) -> None:
        """Take up the session's snapshot in place of the one this command began with. For core alone."""
        self.header, self.rulebook = self.session.header, self.session.rulebook
        self.rules, self.catalogue = self.rulebook.rules, self.rulebook.catalogue
        self.flow, self._views, self._cache = Flow(self), {}, {}

    def refresh(self) -> None:
        """Take up a change of seats or language. For core alone."""
        self._views, self._cache = {}, {"game": self.game} if self.has_loaded else {}

    @under_cached_property
    def game(self) -> Game:
        return self.session.load_game()

    @property
    def has_loaded(self) -> bool:
        return "game" in self._cache

    @under_cached_property
    def actors(self) -> list[A]:
        """Every character, hidden or not, in order of entry. What a person may know is `t.view.actors`."""
        return self.game.actors

    def actor(self, actor_id: int) -> A:
        """A character by id. One removed this round is still found, though it is not in `t.actors`."""
        for actors in (self.actors, self.game.removed):
            for actor in actors:
                if actor.id == actor_id:
                    return actor
        raise LookupError(f"no character has the id {actor_id}")

    @under_cached_property
    def state(self) -> S:
        """What belongs to the game as a whole."""
        return self.game.state  # type: ignore[no-any-return]

    @under_cached_property
    def map(self) -> Map[P]:
        """The grid or the linked places."""
        return Map(self.game.layout, self.rules.place)

    @property
    def started(self) -> bool:
        """True from `!start` until play ends."""
        return self.game.started if self.has_loaded else self.header.started

    @property
    def round(self) -> int:
        """The lap of the outermost `Repeat`, from 1."""
        return self.game.round

    def options(self, kind: type[T]) -> T:
        """The table's values for a plugin's options struct."""
        known = self._options.get(kind)
        if known is None or known[0] is not self.header:
            known = self._options[kind] = (self.header, msgspec.convert(self.header.options, kind))
        return known[1]

    def shelf(self, name: str, kind: type[T]) -> Shelf[T]:
        """Storage at this table that undo leaves alone. Name it after your plugin."""
        return Shelf(self.session.engine.shelves, self.session.table_id, name, kind)

    def add(self, name: str, fields: Iterable[Assignment] = (), *, npc: bool = False, owner: str | None = None) -> A:
        """Make a character as `!join` or `!npc` would, and say nothing."""
        actor, _ = roster.add(self, name, fields, owner=owner, npc=npc)
        self.rules.on_add.run(self, actor)
        return actor

    def remove(self, actor: A) -> None:
        """Take a character off the table, and say nothing."""
        roster.remove(self, actor)

    def edit(self, sheet: Sheet, fields: Iterable[Assignment]) -> None:
        """Do what `!set` does, with the sender's rights."""
        if isinstance(sheet, Actor):
            self.require_control(sheet)
        elif not self.is_gm:
            raise Refusal("sheet.table_is_gms" if isinstance(sheet, State) else "map.gm_only")
        before = self.room.sight(sheet)
        changes = editing.assign(self, sheet, fields, trusted=self.is_gm)
        editing.report(self, sheet, changes, before)
        for note in editing.unknown_fields(self, changes):
            self.reply(note)

    def change(self, sheet: Sheet, field: str, value: object, cause: Text | str | None = None) -> None:
        """Set a field by the rules, and tell those who may know."""
        if field not in slots_of(type(sheet)) and field not in sheet.extra:
            raise AttributeError(f"{type(sheet).__name__} has no field {field!r} that people can be told of")
        cell, before = Cell(sheet, field, slots_of(type(sheet)).get(field)), self.room.sight(sheet)
        change = editing.Change(cell, cell.value)
        cell.value = value
        editing.keep(self, sheet)
        editing.report(self, sheet, [change], before, cause)

    def wake_at(self, plugin: Plugin, when: float | None) -> None:
        """Have a plugin's `on_wake` called at a time, in seconds since the epoch. None cancels it."""
        record = self.session.record
        alarms = {name: time for name, time in record.alarms.items() if name != plugin.name}
        record.alarms = alarms if when is None else alarms | {plugin.name: when}
