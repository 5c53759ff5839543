"""A question to one character's player, or to the GM."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from teban.core.command import DICE, REST, Parameter
from teban.core.errors import Refusal
from teban.core.flow.calls import Continuation
from teban.core.flow.nodes import WAITING_FOR_GM, Node, with_players
from teban.core.speech import actors_in
from teban.core.state import Actor, Frame
from teban.core.text import Text
from teban.core.values import as_boolean, match_word, word_for

if TYPE_CHECKING:
    from teban.core.flow.runner import Wait
    from teban.core.table import Table
    from teban.core.view import View


class Question(Continuation, Node):
    def __init__(
        self,
        function: Callable[..., None],
        default: str,
        private: bool,
        aside: bool,
        needed: Callable[..., bool] | None,
    ) -> None:
        super().__init__(function)
        self.default = default
        self.private = private
        self.aside = aside
        self.needed = needed

    @cached_property
    def answer(self) -> Parameter:
        return [parameter for parameter in self.parameters if not parameter.keyword][-1]

    @property
    def takes_dice(self) -> bool:
        return DICE in self.answer.marks

    def takes_word(self, t: Table, word: str) -> bool:
        """Whether `!word` is one of its answers."""
        if self.answer.type is bool:
            return as_boolean(word) is not None and not word.isdigit()
        return match_word(t, word, self.answer.choices) is not None

    def waiting(self, t: Table, frame: Frame) -> list[Actor]:
        asked = frame.calls[0].actor
        return [] if asked is None else [t.actor(asked)]

    def waits_for_gm(self, t: Table, frame: Frame) -> bool:
        return frame.calls[0].actor is None

    def is_moot(self, t: Table, frame: Frame) -> bool:
        if frame.done:
            return True
        try:
            asked, context = self.waiting(t, frame), self.context(t, frame.calls[0])
        except LookupError:
            return True
        if any(actor not in t.actors for actor in actors_in([*asked, *context.values()])):
            return True
        return self.needed is not None and not self.needed(t, *asked, **context)

    def advance(self, t: Table, frame: Frame) -> bool:
        if not self.is_moot(t, frame):
            return False
        t.flow.pop()
        return True

    def respond(self, t: Table, wait: Wait, text: str) -> None:
        frame = wait.frame
        try:
            answer: Any = text if REST in self.answer.marks else self.answer.read(t, text)
        except Refusal:
            if self.answer.type is bool or self.answer.choices:
                raise Refusal("question.other_answer", prompt=self.prompt_for(t, wait, t.view)) from None
            raise
        asked, context = wait.actors, wait.context
        (t.game.asides if self.aside else t.game.stack).remove(frame)
        t.in_procedure = not self.aside
        self.function(t, *asked, answer, **context)

    def skip(self, t: Table, wait: Wait) -> None:
        self.respond(t, wait, self.default)

    def is_public(self, t: Table, wait: Wait) -> bool:
        named = actors_in([*wait.actors, *wait.context.values()])
        return not self.private and t.room.sees_all(named)

    def prompt_for(self, t: Table, wait: Wait, view: View) -> Text:
        asked, context = wait.actors, wait.context
        if not view.sees_all(asked or actors_in(context.values())):
            return WAITING_FOR_GM
        who: object = with_players(t, asked) or Text("prompt.the_gm")
        if self.private and not view.gm and not (asked and view.user and asked[0].owner == view.user):
            return Text("prompt.private_question", who=who) if asked else WAITING_FOR_GM
        values = {name: _as_seen(view, value) for name, value in context.items()}
        written = self.wording(t, "ask", " ".join((self.function.__doc__ or self.name).split()))
        words = Text(written, **values, me=asked[0].name if asked else "")
        return Text("prompt.question", who=who, question=words, how=self._how(t))

    def _how(self, t: Table) -> object:
        if self.takes_dice:
            return Text("question.dice")
        if words := ("yes", "no") if self.answer.type is bool else self.answer.choices:
            return " / ".join(["!" + word_for(t, word) for word in words])
        return f"{t.title_of('answer')} {self.answer.usage(t)}"


def _as_seen(view: View, value: object) -> object:
    if isinstance(value, list):
        return [_as_seen(view, item) for item in value]
    return view.name(value) if isinstance(value, Actor) else value
