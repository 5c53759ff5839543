"""Taking turns. The next actor is chosen afresh each time."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from teban.core.effects import tick_turn, timekeepers
from teban.core.flow.nodes import WAITING_FOR_GM, Node, Stage, as_node, by_entry, everyone, with_players
from teban.core.messages import Part
from teban.core.speech import GM, Line
from teban.core.state import Actor, Edge, Frame
from teban.core.text import Text
from teban.core.values import word_for

if TYPE_CHECKING:
    from teban.core.flow.runner import Wait
    from teban.core.table import Table
    from teban.core.view import View

_BETWEEN, _CHOOSING, _ACTING, _ENDED = "", "choosing", "acting", "ended"
#: A hidden NPC's turn, which waits for nobody and is not followed by another `before`.
_LURKING, _LURKED = "lurking", "lurked"


@dataclass(eq=False)
class Turns(Node):
    """Characters take turns, one each. Who is up is chosen afresh every time.

    A hidden NPC's turn passes at once, unless it has a `!hold`; the GM acts for it in private during anyone's.
    """

    #: What `during=` and the catalogue call it.
    name: str
    _: KW_ONLY
    #: `(t, actor)`: whether they take a turn.
    who: Callable[[Table, Any], bool] = everyone
    #: `(t, actor)`: a sort key, lowest first. Ties go by order of entry.
    order: Callable[[Table, Any], Any] = by_entry
    #: The actions in a turn, such as `{"major": 1}`, or `(t, actor)` to give a character's.
    budget: Mapping[str, int] | Callable[[Table, Any], Mapping[str, int]] | None = None
    #: `(t, actor)`: those with the same true value share a turn.
    group: Callable[[Table, Any], object] | None = None
    #: If false, `who` alone decides who is still to act.
    once: bool = True
    #: Runs ahead of each choice of who is up.
    before: Stage | None = None
    #: Runs as each turn begins, with `t.current` set.
    start: Stage | None = None
    #: Runs as each turn ends, with `t.current` still set.
    end: Stage | None = None
    #: `(t, actor)`, when `!next` ends their turn.
    default: Callable[[Table, Any], None] | None = None
    #: `(t, actor)`: whether the turn just ended will be taken up later, so that effects tick only once for it.
    put_off: Callable[[Table, Any], bool] = lambda t, actor: False
    #: `(t, actor)`: whatever else the prompt should list as left of the turn.
    notes: Callable[[Table, Any], list[Text]] = lambda t, actor: []
    #: `(t, view)`: words to end the prompt with.
    remark: Callable[[Table, View], Text | None] = lambda t, view: None

    def __post_init__(self) -> None:
        stages = (self.before, self.start, self.end)
        self._before, self._start, self._end = (as_node(stage) if stage else None for stage in stages)

    def children(self) -> Sequence[Node]:
        return [node for node in (self._before, self._start, self._end) if node]

    def still_to_act(self, t: Table, frame: Frame) -> list[Actor]:
        return [a for a in t.actors if a.id not in frame.acted and a.can_act() and self.who(t, a)]

    def advance(self, t: Table, frame: Frame) -> bool:
        following = None
        if frame.stage == _ACTING and self.waiting(t, frame):
            return False
        if frame.stage in (_ACTING, _LURKING):
            frame.stage, following = _ENDED if frame.stage == _ACTING else _LURKED, self._end
            if self.once:
                frame.acted += frame.actors
            self._tick(t, frame, [each for each in frame.actors if not self.put_off(t, t.actor(each))], "end")
        elif frame.stage in (_ENDED, _LURKED):
            self._clear(frame, _BETWEEN if frame.stage == _ENDED else _CHOOSING)
        elif not (candidates := self.still_to_act(t, frame)):
            if not self._pass_over(t, frame, None):
                t.flow.pop()
        elif frame.stage == _BETWEEN and self._before:
            frame.stage = _CHOOSING
            following = self._before if len(self._lurkers(t, candidates)) < len(candidates) else None
        elif not self._pass_over(t, frame, first := min(candidates, key=partial(self.order, t))):
            self._begin(t, frame, first, candidates)
            following = self._start
        if following is not None:
            following.enter(t)
        return True

    def _begin(self, t: Table, frame: Frame, first: Actor, candidates: list[Actor]) -> None:
        lurkers, group, together = self._lurkers(t, candidates), self.group, [first]
        if first in lurkers:
            frame.stage = _LURKING
            t.tell(GM, "play.lurker_turn", who=first)
        else:
            if group and (shared := group(t, first)):
                together = [actor for actor in candidates if group(t, actor) == shared and actor not in lurkers]
            frame.stage, frame.id = _ACTING, t.game.new_id()
            self._log(t, together)
        for actor in together:
            if actor.hidden and actor.owner is None and actor.hold in ("", self.name):
                actor.hold = None
        # An effect put on later must wait for the next round's turn of someone who is down.
        down = [a.id for a in t.actors if not a.can_act() and self._is_ahead(t, a, first)]
        frame.edges |= dict.fromkeys(down, "end")
        frame.actors = [actor.id for actor in together]
        self._tick(t, frame, frame.actors, "start")

    def _is_ahead(self, t: Table, actor: Actor, other: Actor) -> bool:
        return (self.order(t, actor), actor.id) < (self.order(t, other), other.id)

    def _lurkers(self, t: Table, actors: list[Actor]) -> list[Actor]:
        """Those among some characters whose turn the room must not notice."""
        unseen = [a for a in actors if a.hidden and a.owner is None and a.hold not in ("", self.name)]
        if unseen and t.flow.audience() is None and any(a.can_act() and not a.lurks for a in t.actors):
            return unseen
        return []

    def _tick(self, t: Table, frame: Frame, actor_ids: list[int], edge: Edge) -> None:
        """Tick the effects timed by these turns, unless a turn that was put off or gone back to has done so."""
        spent = (edge, "end") if self.once else (edge,)
        due = [each for each in actor_ids if frame.edges.get(each) not in spent]
        frame.edges |= dict.fromkeys(due, edge)
        tick_turn(t, due, edge)

    def _pass_over(self, t: Table, frame: Frame, first: Actor | None) -> bool:
        """Effects timed by someone who is down, gone or skipped tick where their turn would be. True if any did."""
        keepers = timekeepers(t, t.actors + t.game.removed)
        if not keepers or sum(isinstance(node, Turns) for node, _ in t.flow.frames()) > 1:
            return False
        missed = [
            actor
            for actor in keepers
            if frame.edges.get(actor.id) != "end"
            and (actor.id in frame.acted or not actor.can_act() or actor not in t.actors)
            and (first is None or self._is_ahead(t, actor, first))
        ]
        for actor in sorted(missed, key=partial(self.order, t)):
            self._tick(t, frame, [actor.id], "start")
            self._tick(t, frame, [actor.id], "end")
        return bool(missed)

    def _log(self, t: Table, actors: list[Actor]) -> None:
        """The prompt is not logged, so the log gets a line of its own for each turn."""
        seen = t.room.seen(actors)
        for together in filter(None, [seen, *[[actor] for actor in actors if actor not in seen]]):
            words = Part(t.render(Text("log.turn", who=together)))
            t.speech.lines.append(Line(t.speech.witnesses(together), words, logged=True, sent=False))

    def _clear(self, frame: Frame, stage: str) -> None:
        frame.stage, frame.actors, frame.done, frame.spent = stage, [], [], {}

    def choose_again(self, frame: Frame) -> None:
        if self.once:
            frame.acted += [each for each in frame.actors if each in frame.done]
        self._clear(frame, _CHOOSING)

    def go_to(self, t: Table, actor: Actor | None) -> None:
        """Make it a character's turn, as if all before them had acted and none after. None ends the turns."""
        frame = next(frame for node, frame in t.flow.frames() if node is self)
        self._clear(frame, _CHOOSING)
        frame.acted = [other.id for other in t.actors if actor is None or self.order(t, other) < self.order(t, actor)]

    def waiting(self, t: Table, frame: Frame) -> list[Actor]:
        holders, done = frame.actors, frame.done
        return [a for a in t.actors if a.id in holders and a.id not in done and a.can_act()]

    def eligible(self, t: Table, frame: Frame) -> list[Actor]:
        idle = [a for a in t.actors if t.private and a.lurks and a.can_act() and a.id not in frame.actors + frame.done]
        return self.waiting(t, frame) + self._lurkers(t, idle)

    def left(self, t: Table, frame: Frame, actor: Actor) -> list[str]:
        """The actions that remain, one entry for each."""
        spent = frame.spent.get(actor.id, [])
        budget = self.budget(t, actor) if callable(self.budget) else self.budget or {}
        return [kind for kind, allowed in budget.items() for _ in range(allowed - spent.count(kind))]

    def skip(self, t: Table, wait: Wait) -> None:
        for actor in wait.actors:
            wait.frame.done.append(actor.id)
            if self.default is not None:
                self.default(t, actor)

    def prompt_for(self, t: Table, wait: Wait, view: View) -> Text:
        frame, actors = wait.frame, wait.in_view if view is t.room else view.seen(wait.actors)
        if not actors:
            return WAITING_FOR_GM
        left = [*self.notes(t, actors[0]), *[word_for(t, kind, "action") for kind in self.left(t, frame, actors[0])]]
        alone = "prompt.turn" if not self.budget else "prompt.turn_left" if left else "prompt.turn_spent"
        key = "prompt.turn_together" if len(actors) > 1 else alone
        prompt = Text(self.wording(t, "prompt", key), who=with_players(t, actors), left=left, step=self.label(t))
        remark = self.remark(t, view)
        return prompt if remark is None else Text("{prompt}{remark}", prompt=prompt, remark=remark)
