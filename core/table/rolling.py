"""Chance, and the limit on how much work one message may ask for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from teban.core import dice, limits
from teban.core.errors import Refusal
from teban.core.fields import Sight
from teban.core.speech import GM
from teban.core.state import A, Actor
from teban.core.table.speaking import Speaking
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.plugin import Rolled
    from teban.core.rulebook import Rulebook


class Rolling(Speaking[A]):
    rulebook: Rulebook
    line: str
    faces: list[tuple[int, int]]
    rolling_for: Actor | None
    secret_working: bool

    def exert(self, share: float) -> None:
        """Count heavy work, which every other room waits for. Once a message's shares reach 1, more is refused."""
        if self.session.effort >= 1:
            raise Refusal("limit.effort")
        self.session.effort += share

    def face(self, sides: int) -> int:
        """Roll one die, or pick among `sides` things. It is journalled, and players cannot undo past it."""
        self.exert(1 / limits.FACES_PER_MESSAGE)
        face = self.session.engine.faces(sides)
        self.faces.append((sides, face))
        return face

    def expand(self, text: str) -> str:
        """Fill in variables such as `{STR}`, as every roll does first."""
        for expand in self.rulebook.expanders:
            text = expand(self._whole, text)
        return text

    def throw(self, expression: str, *, by: Actor | None = None) -> dice.Roll:
        """Roll dice, or read a number, and say nothing. Variables are those of `by`, or else of the sender's."""
        self.rolling_for = by
        try:
            return dice.parse(self.expand(expression), strict=True).roll(self.face, self.language)
        finally:
            self.rolling_for = None

    def roll(self, expression: str, *, by: Actor | None = None, label: Text | str = "") -> int:
        """Roll, show the working, and give the total. If `by` has secret numbers, others are shown only the total."""
        rolled = self.throw(expression, by=by)
        key = "roll." + ("by" if by else "plain") + ("_labelled" if label else "")
        working = Text(key, who=by, label=label, roll=f"{rolled} {rolled.comment}".rstrip())
        typed_openly = not self.private and expression in self.line and "{" not in expression
        if not self.secret_working and (by is None or typed_openly or self.room.sight(by) >= Sight.SHEET):
            self.say(working)
        else:
            self.say(key, who=by, label=label, roll=rolled.total)
            if rolled.has_working:
                self.tell([GM, by or self.user or GM], working)
        return rolled.total

    def free_roll(self, text: str, *, strict: bool = False) -> Rolled | None:
        """Roll any dice command, a plugin's or a common one, and say nothing. None for talk, unless `strict`."""
        text = self.expand(text)
        for plugin in self.rulebook.plugins:
            for provider in plugin.dice.functions:
                if (rolled := provider(self._whole, text)) is not None:
                    return rolled
        command = dice.parse(text, strict=strict)
        return None if command is None else command.roll(self.face, self.language)
