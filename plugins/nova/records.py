"""What is remembered of a check and of a turn while they run."""

from typing import Literal

from msgspec import Struct

from teban.core import Locals

Kind = Literal["appear", "check", "use", "attack", "social", "research", "reaction", "interrupt"]


class Check(Locals):
    """One card check, from when it is typed until nobody can answer it any more."""

    kind: Kind
    cast: int
    skills: list[str]
    #: The card that leaves the hand, and the one that it counts as. They differ for a joker.
    card: str
    face: str
    bonus: int = 0
    #: The action that it costs, if any.
    action: str = ""
    target: int | None = None
    #: Where a 登場判定 leads, or the group that is researched.
    subject: str = ""
    distance: int = 0
    defenders: list[int] = []
    #: The 達成値 of each reaction. None for one that failed outright.
    reactions: dict[int, int | None] = {}
    interrupters: list[int] = []
    own: int = 0
    support: int = 0
    off_suit: bool = False
    cancelled: bool = False
    #: How many places a research has revealed.
    found: int = 0
    #: An attack among the hidden, whose reactions are asked for without holding the table up.
    aside: bool = False
    #: For a reaction to such an attack, that attack.
    against: "Check | None" = None

    @property
    def total(self) -> int:
        return max(0, self.own + self.support)

    @property
    def stands(self) -> bool:
        return not (self.off_suit or self.cancelled)


class Turn(Struct):
    """What a cast has done in the turn that is running."""

    #: Once anything is done, it is too late for a 登場判定.
    begun: bool = False
    route: list[str] = []
    walked: int = 0
    lapsed: int = 0
    dashed: bool = False
    #: The squares that the major earned, by source.
    earned: dict[str, int] = {}
    major: Check | None = None
    #: The kinds of exchange that have been made.
    exchanges: list[str] = []
    #: Where each minor was taken that has not yet bought its exchange.
    minors_at: list[str] = []
    #: After `!event`, whether or not there was one.
    stopped: bool = False
