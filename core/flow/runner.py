"""The stack of frames that is the table's position in its procedure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic

from propcache.api import cached_property

from teban.core.errors import Refusal
from teban.core.flow.nodes import WAITING_FOR_GM, Node, Procedure, Repeat
from teban.core.flow.question import Question
from teban.core.flow.turns import Turns
from teban.core.messages import Part
from teban.core.speech import GM, Line, readers
from teban.core.state import A, Actor, Frame, Locals
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.table import Table
    from teban.core.view import View

_STEPS_PER_COMMAND = 100_000
_STACK_DEPTH = 1_000
#: Nobody reads a question and answers it this soon after it took the place of one they were slow on.
_READING_SECONDS = 2
#: The network's clock may be behind ours, and must not hold an answer back for longer than this.
_CLOCK_SLACK_SECONDS = 5


def _is_present(view: View, audience: tuple[str, ...] | None) -> bool:
    return audience is None or view.gm or view.user in audience


class Wait(Generic[A]):
    """What the table is waiting for. It knows secrets: show it to people only through `prompt`."""

    def __init__(self, t: Table[A], node: Node, frame: Frame) -> None:
        self._t = t
        self.node = node
        self.frame = frame
        #: The name of its node or question.
        self.name = node.name
        #: Differs for each turn, window and question.
        self.id = frame.id

    @cached_property
    def actors(self) -> list[A]:
        """The characters that it waits for."""
        return self.node.waiting(self._t, self.frame)  # type: ignore[return-value]

    @property
    def eligible(self) -> list[A]:
        return self.node.eligible(self._t, self.frame)  # type: ignore[return-value]

    @cached_property
    def readers(self) -> tuple[str, ...]:
        """The users that it waits for, with `GM` for the seat."""
        return readers([*self.actors, GM] if self.for_gm else self.actors)

    @cached_property
    def for_gm(self) -> bool:
        return self.node.waits_for_gm(self._t, self.frame)

    @cached_property
    def players(self) -> set[str | None]:
        return {actor.owner for actor in self.actors} - {None}

    @cached_property
    def context(self) -> dict[str, Any]:
        assert isinstance(self.node, Question)
        return self.node.context(self._t, self.frame.calls[0])

    @cached_property
    def in_view(self) -> list[A]:
        """Those among its characters whom the room knows of. For core alone."""
        return self._t.room.seen(self.actors)

    @property
    def needs_gm_word(self) -> bool:
        """Whether it is held open for the GM's `!done` or `!next`, as opposed to an answer or an NPC's act."""
        return not isinstance(self.node, Question) and self.for_gm

    @property
    def is_public(self) -> bool:
        return self._audience is None and self.node.is_public(self._t, self)

    @cached_property
    def _audience(self) -> tuple[str, ...] | None:
        return self._t.flow.audience()

    def prompt(self, view: View) -> Text:
        """What a viewer is told of it."""
        return self.node.prompt_for(self._t, self, view) if _is_present(view, self._audience) else WAITING_FOR_GM

    def is_known(self, view: View) -> bool:
        """Whether a viewer is told anything of it."""
        return self.prompt(view) is not WAITING_FOR_GM

    def named(self, prompt: Text) -> tuple[str, ...]:
        """The users that the room's prompt calls on, with `GM` for the seat. For core alone."""
        return () if self.node.sealed or prompt is WAITING_FOR_GM else readers(self.in_view) or (GM,)

    def remind(self, note: Text) -> None:
        """Call again on all that it waits for: in the room those whom the room knows of, and the rest in private."""
        t = self._t

        def call(user: str | None, people: tuple[str, ...]) -> None:
            lines = [t.render(note), t.render(self.prompt(t.view_of(user)))]
            if user is not None and lines[1] == t.render(self.prompt(t.room)):
                lines[1] = t.render(Text("prompt.owed"))
            words = Part("\n".join(lines))
            t.speech.lines.append(Line(None if user is None else (user,), words, logged=False, calls=people))

        if named := self.named(self.prompt(t.room)):
            call(None, named)
        unnamed = [t.gms if reader == GM else reader for reader in self.readers if reader not in named]
        for user in readers(unnamed):
            call(user, (user,))


class Flow:
    def __init__(self, t: Table) -> None:
        self._t = t
        #: Begun or asked by the code now running. They start once it returns, first come first.
        self._queued: list[Frame] = []
        self.asked_aside: set[int] = set()
        self._lapped: set[int] = set()
        self._skipped: tuple[str, ...] = ()
        #: This command was the last answer that a sealed window waited for.
        self.took_last_order = False

    @property
    def rounds(self) -> Node | None:
        """The outermost Repeat, whose laps are the rounds."""
        nodes = self._t.rulebook.nodes
        for frame in self._t.game.stack:
            if isinstance(node := nodes[frame.node], Repeat):
                return node
        return None

    def frames(self) -> Iterator[tuple[Node, Frame]]:
        """Innermost first."""
        nodes = self._t.rulebook.nodes
        return ((nodes[frame.node], frame) for frame in reversed(self._t.game.stack))

    @property
    def wait(self) -> Wait | None:
        stack = self._t.game.stack
        return Wait(self._t, self._t.rulebook.nodes[stack[-1].node], stack[-1]) if stack else None

    def new_frame(self, node: Node, locals: Locals | None = None) -> Frame:
        if locals is None and isinstance(node, Procedure) and node.locals:
            locals = node.locals()
        return Frame(node.name, self._t.game.new_id(), locals=locals)

    def push(self, node: Node) -> None:
        self._t.game.stack.append(self.new_frame(node))

    def queue(self, frame: Frame) -> None:
        self._queued.append(frame)

    def ask(self, actor: Actor | None, name: str, context: dict[str, object]) -> None:
        t = self._t
        question = t.rulebook.questions[name]
        frame = self.new_frame(question)
        frame.calls.append(question.pack(t, actor, context))
        if not question.aside:
            self.queue(frame)
            return
        asked = frame.calls[0].actor
        t.game.asides = [f for f in t.game.asides if (f.node, f.calls[0].actor) != (name, asked)] + [frame]
        self.asked_aside.add(frame.id)
        wait = Wait(t, question, frame)
        if set(wait.readers) & set(t.session.sender_as_readers) and not question.private:
            t.reply(question.prompt_for(t, wait, t.view))
        else:
            viewer = t.view_of(wait.readers[0])
            t.speech.add(wait.readers, question.prompt_for(t, wait, viewer), logged=False)

    @property
    def asides(self) -> list[Wait]:
        return [Wait(self._t, self._t.rulebook.questions[frame.node], frame) for frame in self._t.game.asides]

    def drop_lapsed_asides(self) -> None:
        """Someone who has done something else has let their earlier asides go."""
        game = self._t.game
        if game.asides:
            sender = set(self._t.session.sender_as_readers)
            game.asides = [w.frame for w in self.asides if w.id in self.asked_aside or not sender & set(w.readers)]

    def pop(self) -> None:
        self._t.game.stack.pop()

    def may_lap(self, frame: Frame) -> bool:
        """False for a second lap within one command: the first waited for nobody, and so would all the rest."""
        first = frame.id not in self._lapped
        self._lapped.add(frame.id)
        return first

    def audience(self, depth: int | None = None) -> tuple[str, ...] | None:
        """Who is present in the innermost closed procedure, among the outermost `depth` frames. None outside any."""
        t = self._t
        if audiences := t.rulebook.audiences:
            for frame in reversed(t.game.stack[:depth]):
                if frame.node in audiences:
                    return readers(audiences[frame.node](t, frame.locals))
        return None

    def admits(self, view: View, depth: int | None = None) -> bool:
        return view.gm or _is_present(view, self.audience(depth))

    def known_frames(self, view: View) -> list[tuple[Node, Frame]]:
        """The frames that a viewer may know of, outermost first."""
        frames = list(self.frames())[::-1]
        return [pair for depth, pair in enumerate(frames, 1) if self.admits(view, depth)]

    def turn(self, view: View | None = None) -> tuple[Turns, Frame] | None:
        """The innermost Turns, or the innermost that a viewer may know of."""
        stack, nodes = self._t.game.stack, self._t.rulebook.nodes
        for depth in range(len(stack), 0, -1):
            frame = stack[depth - 1]
            if isinstance(node := nodes[frame.node], Turns) and (view is None or self.admits(view, depth)):
                return node, frame
        return None

    def turn_holders(self, view: View) -> list[Any]:
        turn = self.turn(view)
        return [actor for actor in self._t.actors if actor.id in turn[1].actors] if turn else []

    def start(self) -> None:
        t = self._t
        if t.rules.flow is None:
            raise Refusal("play.no_procedure")
        if t.started:
            raise Refusal("play.already")
        t.game.started, t.game.round = True, 0
        t.say("play.started")
        # Questions asked before the start are settled first.
        self._queued += reversed(t.game.stack)
        t.game.stack.clear()
        t.in_procedure = True
        t.rules.flow.enter(t)

    def end(self) -> None:
        t, game = self._t, self._t.game
        self._queued.clear()
        game.started, game.stack, game.removed = False, [], []
        for actor in game.actors:
            actor.hold = None
        t.say("play.ended")
        t.session.record.ended = t.session.record.entries + 1
        t.rules.on_end.run(t)

    def leave(self, name: str) -> None:
        stack = self._t.game.stack
        depths = [depth for depth, frame in enumerate(stack) if frame.node == name]
        if not depths:
            raise ValueError(f"{name!r} is not running")
        del stack[depths[-1] :]

    def skip(self) -> None:
        wait = self.wait
        if wait is not None:
            self._t.in_procedure = True
            self._skipped = wait.readers
            wait.node.skip(self._t, wait)

    def settle(self) -> None:
        """Run the procedure until it waits for someone."""
        t = self._t
        game, nodes = t.game, t.rulebook.nodes
        t.in_procedure = True
        for _ in range(_STEPS_PER_COMMAND):
            if self._queued:
                game.stack += reversed(self._queued)
                self._queued.clear()
                if len(game.stack) > _STACK_DEPTH:
                    raise RuntimeError("procedures are nested without end")
            if not game.stack:
                if not game.started:
                    break
                self.end()
            elif not nodes[game.stack[-1].node].advance(t, game.stack[-1]):
                break
        else:
            raise RuntimeError("the procedure never waits for anyone")
        t.in_procedure = False
        if game.asides:
            game.asides = [f for f in game.asides if not t.rulebook.questions[f.node].is_moot(t, f)]
        if self._skipped:
            self._guard_against_late_answer()
        elif self.took_last_order and t.session.is_live and not t.is_gm:
            self._guard_against_habit()

    def _guard_against_habit(self) -> None:
        """A `!done` sent before the last order was even read was meant for the orders, not for what they led to."""
        t, wait = self._t, self.wait
        if wait is not None and not isinstance(wait.node, Question):
            wait.frame.opens = min(t.now, t.sent_at + _CLOCK_SLACK_SECONDS)

    def _guard_against_late_answer(self) -> None:
        wait = self.wait
        if wait is not None and isinstance(wait.node, Question):
            slow = set(wait.readers) & set(self._skipped)
            if slow - set(self._t.session.sender_as_readers):
                wait.frame.opens = self._t.sent_at + _READING_SECONDS
        self._skipped = ()
