"""A time in which several may answer, and after which what they declared is resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from teban.core.flow.nodes import GM_ID, WAITING_FOR_GM, Node, by_entry, everyone, with_players
from teban.core.state import Actor, Frame
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.flow.runner import Wait
    from teban.core.table import Table
    from teban.core.view import View

_NEW, _OPEN, _RESOLVING = "", "open", "resolving"


@dataclass(eq=False)
class Window(Node):
    """Several may act at once. It closes when nobody is left to wait for, and what they declared is then resolved."""

    #: What `during=`, `!hold` and the catalogue call it.
    name: str
    _: KW_ONLY
    #: `(t, actor)`: whether they may act in it. It waits for all who may, unless `timing` or `waits` picks.
    who: Callable[[Table, Any], bool] = everyone
    #: `(t)`: the only characters that `who` is asked about, such as those in a fight. By default, all are.
    among: Callable[[Table], list[Any]] | None = None
    #: Wait only for those who have a skill of this timing, or a `!hold`.
    timing: str | None = None
    #: `(t, actor)`: wait only for these, and for those who have a `!hold`.
    waits: Callable[[Table, Any], bool] | None = None
    #: Only a `!hold` that names this window counts.
    named_hold: bool = False
    #: Wait for the GM's word too, so that its length tells nothing. `(t)` may decide.
    gm: bool | Callable[[Table], bool] = False
    #: `(t, actor)`: one character's `!done` speaks for all who share its value.
    group: Callable[[Table, Any], object] | None = None
    #: Keep from each player whom else it waits for.
    sealed: bool = False
    #: Whether a sealed window tells the room how many players are left, or only that the GM is busy. An answer can be
    #: changed only if it does. By default it does if it waits for everyone, since otherwise the number may be a secret.
    counted: bool | None = None
    #: A sealed window sends no private prompts, except in answer to what someone has typed.
    quiet: bool = False
    #: `(t, view, actors)`: the prompt, for a viewer who may know that it waits for these characters, or for them.
    prompt: Callable[[Table, View, list[Any]], Text] | None = None
    #: `(t, actor)`: a sort key for resolving declarations of the same rank, lowest first.
    order: Callable[[Table, Any], Any] = by_entry
    #: `(t, actor)`, for each that `!next` passes over.
    default: Callable[[Table, Any], None] | None = None

    def __post_init__(self) -> None:
        is_for_all = self.who is everyone and self.among is None and self.timing is None and self.waits is None
        self._hides_count = self.sealed and not (is_for_all if self.counted is None else self.counted)

    def advance(self, t: Table, frame: Frame) -> bool:
        was_open = frame.stage == _OPEN
        if frame.stage == _NEW:
            frame.stage = _OPEN
            self._admit_holders(t, frame)
        if frame.stage == _OPEN:
            if self.waits_for_gm(t, frame) or next(self._waiting(t, frame), None) is not None:
                return False
            frame.stage = _RESOLVING
            t.flow.took_last_order |= was_open and self.sealed
        if frame.calls:
            self._resolve_next(t, frame)
        else:
            t.flow.pop()
        return True

    def _concerned(self, t: Table) -> list[Actor]:
        return t.actors if self.among is None else self.among(t)

    def _admit_holders(self, t: Table, frame: Frame) -> None:
        if self.timing is not None or self.waits is not None:
            for actor in self._concerned(t):
                if actor.hold is None:
                    continue
                # A bare `!hold` on a hidden NPC is for its turn.
                by_name = self.named_hold or (actor.hidden and actor.owner is None)
                if actor.hold in (self.name, self.name if by_name else "") and actor.can_act() and self.who(t, actor):
                    actor.hold = None
                    frame.actors.append(actor.id)

    def _resolve_next(self, t: Table, frame: Frame) -> None:
        declarations = t.rules.declarations
        pending = [(call, t.actor(call.actor or GM_ID)) for call in frame.calls]
        call, actor = min(pending, key=lambda p: (declarations[p[0].name].rank, self.order(t, p[1]), p[1].id))
        frame.calls.remove(call)
        if actor in t.actors and actor.can_act():
            declaration = declarations[call.name]
            declaration.function(t, actor, **declaration.context(t, call))

    def eligible(self, t: Table, frame: Frame) -> list[Actor]:
        able = [actor for actor in self._concerned(t) if actor.can_act() and self.who(t, actor)]
        if self._hides_count:
            # Someone who has answered must not be able to tell this wait from whatever secret one follows it.
            return [actor for actor in able if actor.id not in frame.done]
        return [actor for actor in able if t.private or actor.id in frame.actors or not self._passes_over(t, actor)]

    def _passes_over(self, t: Table, actor: Actor) -> bool:
        """Whether it must seem to the room as if a hidden NPC were not there."""
        return self.timing is not None and actor.hidden and actor.owner is None and t.flow.audience() is None

    def _has_timing(self, t: Table, actor: Actor) -> bool:
        return any(skill.timing == self.timing for skill in actor.skills) and not self._passes_over(t, actor)

    def waiting(self, t: Table, frame: Frame) -> list[Actor]:
        return list(self._waiting(t, frame))

    def _waiting(self, t: Table, frame: Frame) -> Iterator[Actor]:
        actors = self._concerned(t)
        if self.timing is not None and self.waits is None:
            actors = [actor for actor in actors if actor.skills or actor.id in frame.actors]
        done = frame.done
        if self.group is not None and done:
            answered = [self.group(t, actor) for actor in t.actors if actor.id in done]
            done = [actor.id for actor in actors if self.group(t, actor) in answered]
        who, waits = self.who, self.waits if self.waits or self.timing is None else self._has_timing
        for actor in actors:
            if actor.id in done or not actor.can_act() or not who(t, actor):
                continue
            if waits is None or actor.id in frame.actors or waits(t, actor):
                yield actor

    def waits_for_gm(self, t: Table, frame: Frame) -> bool:
        return GM_ID not in frame.done and (self.gm(t) if callable(self.gm) else self.gm)

    def skip(self, t: Table, wait: Wait) -> None:
        wait.frame.stage = _RESOLVING
        if self.default is not None:
            for actor in wait.actors:
                self.default(t, actor)

    def is_public(self, t: Table, wait: Wait) -> bool:
        return not wait.for_gm and super().is_public(t, wait)

    def prompt_for(self, t: Table, wait: Wait, view: View) -> Text:
        if self.sealed:
            players = wait.players
            involved = (view.gm or view.user in players) and not (self.quiet and players and view.user != t.user)
            if not involved:
                # A player who has answered reads what the room does, and so is sent nothing more.
                count = 0 if self._hides_count else len(players)
                return Text("prompt.sealed", step=self.label(t), count=count) if count else WAITING_FOR_GM
            known = [actor for actor in wait.actors if view.gm or actor.owner == view.user]
        else:
            known = view.seen(wait.actors)
        for_gm = view.gm and wait.for_gm
        if not known and not for_gm:
            return WAITING_FOR_GM
        if self.prompt is not None:
            return self.prompt(t, view, known)
        step, who = self.label(t), with_players(t, known) + [Text("prompt.you_gm")] * for_gm
        commands = [command.title(t) for command in t.rules.commands if self.name in command.during]
        commands.append(t.title_of("done" if known else "next"))
        return Text(self.wording(t, "prompt", "prompt.window"), step=step, who=who, commands=commands)
