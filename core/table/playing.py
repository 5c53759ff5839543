"""Steering the procedure: its questions, declarations and turns."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from teban.core import answers
from teban.core.errors import Refusal
from teban.core.flow.nodes import GM_ID, Procedure
from teban.core.flow.runner import Flow, Wait
from teban.core.flow.window import Window
from teban.core.state import A, Actor, Frame, Locals
from teban.core.table.people import People
from teban.core.values import word_for
from teban.core.view import View

if TYPE_CHECKING:
    from teban.core.dispatch import Dispatch
    from teban.core.rulebook import Rulebook

L = TypeVar("L", bound=Locals)


class Playing(People[A]):
    dispatch: Dispatch
    flow: Flow
    rulebook: Rulebook

    @property
    def wait(self) -> Wait[A] | None:
        """What the table is waiting for. None if nothing."""
        return self.flow.wait

    def during(self, *names: str) -> bool:
        """Whether the table is waiting in one of these turns, windows or questions, as `during=` asks of a command."""
        stack = self._whole.game.stack
        return bool(stack) and stack[-1].node in names

    @property
    def current(self) -> A | None:
        """Whose turn it is, in the innermost Turns."""
        turn = self.flow.turn()
        return self._whole.actor(turn[1].actors[0]) if turn and turn[1].actors else None

    def begin(self, procedure: Procedure, locals: Locals | None = None) -> None:
        """Run a procedure as soon as the calling function returns, then come back to where play was."""
        if self.rulebook.nodes.get(procedure.name) is not procedure:
            raise ValueError(f"{procedure.name!r} was not declared with rules.procedure()")
        self.flow.queue(self.flow.new_frame(procedure, locals))

    def leave(self, name: str) -> None:
        """Break out of the innermost running node of that name."""
        self.flow.leave(name)

    def locals(self, kind: type[L]) -> list[L]:
        """The locals of each running procedure that has that type, innermost first."""
        return [frame.locals for frame in reversed(self._whole.game.stack) if isinstance(frame.locals, kind)]

    def local(self, kind: type[L]) -> L:
        """The innermost of those."""
        for frame in reversed(self._whole.game.stack):
            if frame.locals is not None and isinstance(frame.locals, kind):
                return frame.locals
        raise LookupError(f"no procedure with locals={kind.__name__} is running")

    def ask(self, whom: Actor | str, question: Callable[..., None], /, **context: object) -> None:
        """Put a question to a character's player, or to `GM`, once the calling function returns."""
        if question.__name__ not in self.rulebook.questions:
            raise ValueError(f"{question.__name__}() was not declared with @rules.question")
        self.flow.ask(whom if isinstance(whom, Actor) else None, question.__name__, context)

    def answer(self, text: str) -> bool:
        """Treat text as the sender's answer: dice, a number or a listed word. False if no open question takes it."""
        return answers.offer(self._whole, text)

    def hear(self, text: str) -> bool:
        """Treat text, such as dice, as if the sender had typed it after the prefix. It runs no command."""
        return self.dispatch.hear(text)

    def do(self, command: str, *arguments: object) -> None:
        """Run a command as if the sender had, with its arguments as values: `t.do("rename", actor, "Grum")`."""
        self.dispatch.perform(self.rulebook.commands[command], lambda: (list(arguments), {}))

    def _window(self) -> Frame:
        for node, frame in self.flow.frames():
            if isinstance(node, Window):
                return frame
        raise ValueError("no Window is open; give the command its name in during=")

    def declare(self, me: Actor, declaration: Callable[..., None], /, **context: object) -> None:
        """Put an act off until the window closes, in place of any that `me` declared before."""
        if declaration.__name__ not in self.rulebook.rules.declarations:
            raise ValueError(f"{declaration.__name__}() was not declared with @rules.declaration")
        self.withdraw(me)
        frame = self._window()
        frame.calls.append(self.rulebook.rules.declarations[declaration.__name__].pack(self._whole, me, context))
        frame.done.append(me.id)

    def declared(self, actor: Actor) -> tuple[str, dict[str, Any]] | None:
        """The name and context of what a character has declared in the innermost window."""
        for call in self._window().calls:
            if call.actor == actor.id:
                return call.name, self.rulebook.rules.declarations[call.name].context(self._whole, call)
        return None

    def withdraw(self, me: Actor) -> None:
        """Take back any declaration, so that the window waits for `me` again."""
        frame = self._window()
        frame.calls = [call for call in frame.calls if call.actor != me.id]
        frame.done = [done for done in frame.done if done != me.id]

    def finish(self, me: Actor | None) -> None:
        """End a character's turn, or their part in the window or question that is open. None is the GM's part."""
        done, finished = self._whole.game.stack[-1].done, me.id if me else GM_ID
        if finished not in done:
            done.append(finished)

    def choose_again(self) -> None:
        """Take the current turn back unspent, and choose who is up afresh."""
        if turn := self.flow.turn():
            turn[0].choose_again(turn[1])

    def left(self, me: Actor) -> list[str]:
        """The actions that remain in a character's turn."""
        turn = self.flow.turn()
        return turn[0].left(self._whole, turn[1], me) if turn and (me.id in turn[1].actors or me.lurks) else []

    def spent(self, me: Actor) -> list[str]:
        """The actions that a character has spent in this turn, in order."""
        turn = self.flow.turn()
        return list(turn[1].spent.get(me.id, ())) if turn else []

    def spend(self, me: Actor, *kinds: str) -> str:
        """Spend the first of these actions that is left, and give its name. Refuses if none is."""
        left, turn = self.left(me), self.flow.turn()
        kind = next((kind for kind in kinds if kind in left), None)
        if kind is None or turn is None:
            t = self._whole
            needed, rest = ([word_for(t, word, "action") for word in words] for words in (kinds, left))
            raise Refusal("act.spent" if left else "act.all_spent", name=me.name, needed=" / ".join(needed), left=rest)
        turn[1].spent.setdefault(me.id, []).append(kind)
        return kind

    def turn_order(self, view: View[A]) -> list[A]:
        """The visible characters whose turn is running or still to come, in the order that holds now."""
        t = self._whole
        if (turn := self.flow.turn(view)) is None:
            return []
        node, frame = turn
        coming = view.seen(node.still_to_act(t, frame))
        return sorted(coming, key=lambda a: (a.id not in frame.actors, node.order(t, a)))  # type: ignore[arg-type]

    def start(self) -> None:
        """Begin play, whoever the sender is."""
        self.flow.start()

    def skip(self) -> None:
        """Close the current wait with its defaults, as `!next` does, whoever the sender is."""
        self.flow.skip()

    def end(self) -> None:
        """Finish play, whoever the sender is."""
        self.flow.end()
