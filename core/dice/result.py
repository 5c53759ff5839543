"""What a roll gives."""

import msgspec

from teban.core.errors import Refusal

ARROW = " ＞ "
MAX_RESULT_BYTES = 4096


def fits(text: str) -> bool:
    return len(text) <= MAX_RESULT_BYTES // 4 or len(text.encode(errors="replace")) <= MAX_RESULT_BYTES


class Roll(msgspec.Struct, frozen=True):
    """A result. `str()` is the line that BCDice would print, without the comment."""

    text: str
    #: The end of the line: the totals and the verdict, without the working.
    outcome: str
    number: int | None = None
    #: Whether a sum met its target. None if it had no target.
    success: bool | None = None
    secret: bool = False
    comment: str = ""
    #: Each roll of `x3 2d6`.
    repeats: tuple["Roll", ...] = ()
    #: The share of one message's work that another dice engine spent on it, as for `t.exert`.
    effort: float = 0.0

    def __str__(self) -> str:
        return self.text

    @property
    def has_working(self) -> bool:
        """False for a bare number, whose line says no more than its total."""
        return str(self) != str(self.total)

    @property
    def total(self) -> int:
        """The sum, or the number of successes for a pool with a target. A choice or a repeat has none."""
        if self.number is None:
            raise Refusal("dice.no_total")
        return self.number
