"""Steps, sequences and repeats, and what every node that waits for people has in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from teban.core.effects import tick_effects, timekeepers
from teban.core.speech import Audience
from teban.core.state import Actor, Frame, Locals
from teban.core.text import Text
from teban.core.values import word_for

if TYPE_CHECKING:
    from teban.core.flow.runner import Wait
    from teban.core.table import Table
    from teban.core.view import View

#: In a frame's `done`, this stands for the GM, who is no character.
GM_ID = 0
WAITING_FOR_GM = Text("prompt.gm")


class Node:
    """A part of a procedure. Its name is stored with the game, so renaming one needs a migration."""

    name: str
    #: Whether each player's part in the wait is kept from the others.
    sealed = False

    def children(self) -> Sequence[Node]:
        return ()

    def walk(self) -> Iterator[Node]:
        """Itself and everything in it."""
        yield self
        for child in self.children():
            yield from child.walk()

    def enter(self, t: Table) -> None:
        t.flow.push(self)

    def advance(self, t: Table, frame: Frame) -> bool:
        """Take one step. False means that it is waiting for someone."""
        raise NotImplementedError

    def waiting(self, t: Table, frame: Frame) -> list[Actor]:
        """The characters it is waiting for."""
        return []

    def eligible(self, t: Table, frame: Frame) -> list[Actor]:
        """The characters who may act in it."""
        return self.waiting(t, frame)

    def waits_for_gm(self, t: Table, frame: Frame) -> bool:
        return False

    def skip(self, t: Table, wait: Wait) -> None:
        """Give everyone who is waited for the default."""
        raise NotImplementedError

    def is_public(self, t: Table, wait: Wait) -> bool:
        """Whether everyone reads the same prompt."""
        return not self.sealed and len(wait.in_view) == len(wait.actors)

    def prompt_for(self, t: Table, wait: Wait, view: View) -> Text:
        """What a viewer is told about the wait. Where that is nothing, it must be WAITING_FOR_GM."""
        return WAITING_FOR_GM

    def label(self, t: Table) -> str:
        return word_for(t, self.name, "step")

    def wording(self, t: Table, section: str, fallback: str) -> str:
        """The ruleset's own key for this node, such as `prompt.main`, if it has one."""
        key = f"{section}.{self.name}"
        return key if t.catalogue.find(key, t.language) is not None else fallback


def with_players(t: Table, actors: Sequence[Actor]) -> list[Text]:
    return [Text("prompt.actor", name=actor.name, player=t.player_of(actor)) for actor in actors]


class Step(Node):
    """Calls `function(t)` and goes on, once anything that it asked or began is over."""

    def __init__(self, function: Callable[[Table], None]) -> None:
        self.function = function
        self.name = function.__name__

    def enter(self, t: Table) -> None:
        self.function(t)


#: A `Node`, which is a `Procedure`, `Repeat`, `Turns` or `Window`, or else a function of `t`, which is one step.
Stage: TypeAlias = "Node | Callable[[Table], None]"


def as_node(stage: Stage) -> Node:
    return Step(stage) if callable(stage) else stage


def everyone(t: Table, actor: Actor) -> bool:
    return True


def by_entry(t: Table, actor: Actor) -> int:
    """No order at all, which leaves every tie to the order of entry."""
    return 0


class Procedure(Node):
    """Stages in order, unless `when(t)` is false. Each run may have `locals` of its own, read with `t.local`.

    With `audience(t, locals)`, only they and the GM hear what happens inside; the rest are told the GM is busy.
    """

    def __init__(
        self,
        name: str,
        *stages: Stage,
        locals: type[Locals] | None = None,
        audience: Callable[[Table, Any], Audience] | None = None,
        when: Callable[[Table], bool] | None = None,
    ) -> None:
        self.name = name
        self._nodes = nodes = [as_node(stage) for stage in stages]
        self.locals = locals
        self.audience = audience
        self.when = when
        names = ["", *[node.name for node in nodes]]
        if len(set(names)) < len(names):
            raise ValueError(f"the parts of {name!r} need different names")
        self._following = dict(zip(names, [*nodes, None], strict=True))

    def children(self) -> Sequence[Node]:
        return self._nodes

    def enter(self, t: Table) -> None:
        if self.when is None or self.when(t):
            t.flow.push(self)

    def advance(self, t: Table, frame: Frame) -> bool:
        if not self._enter_next(t, frame):
            t.flow.pop()
        return True

    def _enter_next(self, t: Table, frame: Frame) -> bool:
        node = self._following[frame.stage]
        if node is not None:
            frame.stage = node.name
            node.enter(t)
        return node is not None


class Repeat(Procedure):
    """A procedure that runs lap after lap: `times` at most, or `until(t)` holds between laps, or until `!end`.

    Each lap is announced with the catalogue's `lap.NAME`. As the ruleset's flow, its laps are the rounds.
    """

    _IDLE, _STALLED = "(idle)", "(stalled)"

    def __init__(
        self,
        name: str,
        *stages: Stage,
        times: int | None = None,
        until: Callable[[Table], bool] | None = None,
        locals: type[Locals] | None = None,
        audience: Callable[[Table, Any], Audience] | None = None,
    ) -> None:
        super().__init__(name, *stages, locals=locals, audience=audience)
        self.times = times
        self.until = until

    def advance(self, t: Table, frame: Frame) -> bool:
        if frame.stage == self._STALLED:
            return False
        is_round = self is t.flow.rounds
        if frame.stage != self._IDLE and frame.lap:
            if not self._enter_next(t, frame):
                frame.stage = self._IDLE
                if is_round and not t.rulebook.places_effects:
                    tick_effects(t)
            return True
        frame.stage = self._IDLE
        if frame.lap == self.times or (self.until is not None and self.until(t)):
            t.flow.pop()
            return True
        if is_round and not any(actor.can_act() and not actor.lurks for actor in t.actors):
            return False
        if self.times is None and not t.flow.may_lap(frame):
            frame.stage = self._STALLED
            return False
        frame.stage, frame.lap = "", frame.lap + 1
        if is_round:
            t.game.round = frame.lap
            t.game.removed = timekeepers(t, t.game.removed)
        if t.render(heading := self.heading(t, frame)):
            t.say(heading)
        return True

    def heading(self, t: Table, frame: Frame) -> Text:
        return Text(self.wording(t, "lap", "prompt.lap"), step=self.label(t), number=frame.lap)

    def waits_for_gm(self, t: Table, frame: Frame) -> bool:
        return True

    def skip(self, t: Table, wait: Wait) -> None:
        wait.frame.stage = self._IDLE

    def is_public(self, t: Table, wait: Wait) -> bool:
        return False

    def prompt_for(self, t: Table, wait: Wait, view: View) -> Text:
        return Text("prompt.idle") if view.gm else WAITING_FOR_GM
