"""The results of an opposed check, as a struct that can be kept in state or locals while people amend them."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from msgspec import Struct

from teban.core.errors import Refusal
from teban.core.state import Actor

#: How a side's mean is rounded.
Rounding = Literal["exact", "up", "down"]


class Score(Struct, omit_defaults=True, eq=False):
    """One character's result in a `Contest`."""

    #: The id of the character whose result it is.
    actor: int
    value: int
    excluded: bool = False


class Contest(Struct, omit_defaults=True, eq=False):
    """The challengers started it, and must win outright. A side's value is the mean of its scores that count.

    >>> Contest([Score(1, 14), Score(2, 6)], [Score(3, 9)]).margin
    Fraction(1, 1)
    """

    challengers: list[Score] = []
    opponents: list[Score] = []
    rounding: Rounding = "exact"

    @classmethod
    def between(cls, challenger: Actor, value: int, opponent: Actor, against: int) -> Contest:
        """A contest of one against one."""
        return cls([Score(challenger.id, value)], [Score(opponent.id, against)])

    def value(self, side: list[Score]) -> Fraction:
        """A side with nobody in it has 0."""
        return Fraction(*self._mean(side))

    def _mean(self, side: list[Score]) -> tuple[int, int]:
        """As a numerator and a denominator, since `won` is asked too often to build Fractions."""
        values = [score.value for score in side if not score.excluded] or [0]
        total, count = sum(values), len(values)
        if self.rounding == "exact":
            return total, count
        return (-(-total // count) if self.rounding == "up" else total // count), 1

    @property
    def margin(self) -> Fraction:
        """By how much the challengers lead."""
        return self.value(self.challengers) - self.value(self.opponents)

    @property
    def won(self) -> bool:
        """Whether the challengers have won."""
        (ours, our_count), (theirs, their_count) = self._mean(self.challengers), self._mean(self.opponents)
        return ours * their_count > theirs * our_count

    @property
    def losing(self) -> list[Score]:
        """The side that is behind."""
        return self.opponents if self.won else self.challengers

    @property
    def shown(self) -> list[str]:
        """Both sides' values to two decimal places, or as fractions where those would look like a tie."""
        values = [self.value(self.challengers), self.value(self.opponents)]
        words = [f"{float(value):.2f}".rstrip("0").rstrip(".") for value in values]
        return [str(value) for value in values] if words[0] == words[1] and self.margin else words

    def score(self, actor: Actor) -> Score | None:
        """A character's result, if it still counts. Change its `value` to amend the roll."""
        return next((s for s in (*self.challengers, *self.opponents) if s.actor == actor.id and not s.excluded), None)

    def _find(self, actor: Actor) -> tuple[Score, list[Score]]:
        score = self.score(actor)
        if score is None:
            raise Refusal("contest.not_in", name=actor.name)
        return score, self.challengers if score in self.challengers else self.opponents

    def swap(self, one: Actor, other: Actor) -> None:
        """Exchange the results of two on the same side."""
        (first, side), (second, _) = self._find(one), self._find(other)
        if first is second or second not in side:
            raise Refusal("contest.swap_within")
        first.value, second.value = second.value, first.value

    def exclude(self, actor: Actor) -> None:
        """Leave a character out of their side's mean for good. One must stay."""
        score, side = self._find(actor)
        if sum(not other.excluded for other in side) == 1:
            raise Refusal("contest.last", name=actor.name)
        score.excluded = True

    def copy(self) -> Contest:
        """For trying a change out, as a preview does."""
        sides = [[Score(s.actor, s.value, s.excluded) for s in side] for side in (self.challengers, self.opponents)]
        return Contest(sides[0], sides[1], self.rounding)
