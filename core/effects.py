"""Timed effects: their changes at each tick, and their expiry. One ticks with the round, or with someone's turn."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING

from teban.core.editing import assign, report
from teban.core.errors import Refusal
from teban.core.fields import Sight
from teban.core.sheets import find_cell
from teban.core.speech import GM
from teban.core.state import Actor, Effect
from teban.core.text import Text
from teban.grammar.commands import Assignment, fold

if TYPE_CHECKING:
    from teban.core.state import Edge
    from teban.core.table import Table
    from teban.core.view import View

_effects_of = attrgetter("effects")


def tick_effects(t: Table) -> None:
    """Apply the changes of every effect that ticks with the round, then end those whose time is up.

    It happens by itself as each round ends, unless the flow has `tick_effects` as a step somewhere else.
    """
    # One that was timed by somebody from an earlier game has no turn left to wait for.
    known = {actor.id for actor in (*t.actors, *t.game.removed)}
    _tick(t, lambda effect: effect.turn not in known)


def tick_turn(t: Table, actor_ids: Collection[int], edge: Edge) -> None:
    """The same for the effects that tick at one edge of these characters' turns."""
    if _any_effects(t):
        _tick(t, lambda effect: effect.turn in actor_ids and effect.edge == edge)


def timekeepers(t: Table, actors: Iterable[Actor]) -> list[Actor]:
    """Those among some characters by whose turns an effect is timed."""
    if not _any_effects(t):
        return []
    named = {effect.turn for actor in t.actors for effect in actor.effects}
    return [actor for actor in actors if actor.id in named]


def _any_effects(t: Table) -> bool:
    return any(map(_effects_of, t.actors))


def _tick(t: Table, is_due: Callable[[Effect], bool]) -> None:
    running = [(actor, effect) for actor in t.actors for effect in actor.effects if is_due(effect)]
    for actor, effect in running:
        _apply(t, actor, effect)
    for actor, effect in running:
        if effect.rounds is not None:
            effect.rounds -= 1
            if effect.rounds <= 0:
                end(t, actor, effect)


def end(t: Table, actor: Actor, effect: Effect) -> None:
    """Take an effect off, along with those that last only while it does."""
    ending = [(actor, effect)]
    for bearer, over in ending:
        if over in bearer.effects:
            bearer.effects.remove(over)
            announce(t, bearer, Text("effect.ends", who=bearer, effect=over.name))
            parent = (bearer.id, over.name)
            ending += [(other, child) for other in t.actors for child in other.effects if child.parent == parent]


def announce(t: Table, actor: Actor, text: Text) -> None:
    """Effects show from outside, so those who know a character only by name are not told."""
    if t.room.sight(actor) == Sight.NAME:
        t.tell([GM, actor], text)
    else:
        t.say(text)


def find(actor: Actor, name: str) -> Effect | None:
    return next((effect for effect in actor.effects if fold(effect.name) == fold(name)), None)


def _apply(t: Table, actor: Actor, effect: Effect) -> None:
    edits = [
        Assignment(field, "-=", amount[1:]) if amount.startswith("-") else Assignment(field, "+=", amount)
        for field, amount in effect.changes.items()
        if find_cell(t, actor, field)
    ]
    try:
        changes = assign(t, actor, edits, trusted=True)
    except Refusal as refusal:
        # A round must never be stuck on an effect, and its reason may hold secret numbers.
        t.tell(GM, "effect.failed", who=actor, effect=effect.name, reason=refusal.text)
    else:
        report(t, actor, changes, t.room.sight(actor), effect.name)


def describe(view: View, effect: Effect, *, exact: bool) -> Text:
    """Its name and time left and, if `exact`, what it does."""
    details: list[object] = [] if effect.rounds is None else [Text("effect.rounds", rounds=effect.rounds)]
    # Of an effect timed by someone unseen, even the edge would show that there is such a one.
    for keeper in [] if effect.turn is None else view.actors:
        if keeper.id == effect.turn:
            length = "each" if effect.rounds is None else "next" if effect.rounds == 1 else "counted"
            if length == "next" and effect.edge == "end" and keeper in view.current:
                length = "this"
            details = [Text(f"timed.{length}_{effect.edge}", name=keeper.name, turns=effect.rounds)]
    details += [f"{field} {amount}" for field, amount in effect.changes.items() if exact]
    details += [effect.note] if effect.note and exact else []
    return Text("sheet.detailed" if details else "{name}", name=effect.name, details=details)
