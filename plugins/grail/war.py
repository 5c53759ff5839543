"""The state of the war, and the ruleset that the other modules add to."""

from enum import IntEnum
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct

import teban.core
from teban.core import INTERNAL, Ruleset, State
from teban.plugins.grail.sheets import Area, Character, Options

Stance = Literal["ally", "neutral", "hostile"]


class Phase(IntEnum):
    """How far the action turn has got."""

    IDLE = 0
    EVENT = 1
    AMBUSH = 2
    ORDERS = 3
    PC_ACTIONS = 4
    NPC_ORDERS = 5
    NPC_ACTIONS = 6
    CLOSE = 7


class Sighting(Struct, array_like=True):
    """Where and when a character was last seen. Someone known only by name has no place."""

    place: str | None = None
    turn: int = 0


class Trail(Struct, array_like=True):
    """One 探索追跡."""

    through: int
    #: The search result that `!shake` must beat.
    result: int


class Faction(Struct, omit_defaults=True, eq=False):
    id: int
    name: str
    #: Its base was set, and no longer follows its first member.
    settled: bool = False
    #: By character id.
    seen: dict[int, Sighting] = {}
    #: By the id of the other faction.
    trails: dict[int, Trail] = {}
    stances: dict[int, Stance] = {}
    #: Areas that it has eyes on from afar, for now.
    watched: list[str] = []
    #: The factions that it is in talks with this turn.
    talks: list[int] = []
    #: As it was last told. The moment that tracking begins would show whether a PC or an NPC did it.
    feels_tracked: bool = False
    #: The id of a players' faction whose hidden members it holds, out of their reports.
    part_of: int | None = None


class Lead(Struct, array_like=True):
    """A faction that an area search has beaten, and that the searcher may track."""

    searcher: int
    faction: int
    margin: int
    result: int
    #: Play has moved on without it. It can still be taken up until the turn ends, in case `!done` was a slip.
    passed: bool = False


class Event(Struct, omit_defaults=True):
    """The roll of step 1, until it applies."""

    table: str
    total: int
    twisted: bool = False
    #: The PCs' 状況操作 as typed, by character id.
    twists: dict[int, str] = {}
    #: The players who have given theirs since the last NPC did.
    answered: list[str] = []


class War(State, omit_defaults=True):
    phase: Annotated[Phase, INTERNAL] = Phase.IDLE
    factions: Annotated[dict[int, Faction], INTERNAL] = {}
    last_faction: Annotated[int, INTERNAL] = 0
    event: Annotated[Event | None, INTERNAL] = None
    leads: Annotated[list[Lead], INTERNAL] = []
    #: What each player's next report will tell them.
    unread: Annotated[dict[str, list[str]], INTERNAL] = {}


Table = teban.core.Table[Character, War, Area]
View = teban.core.View[Character]

rules = Ruleset(
    "grail",
    actor=Character,
    place=Area,
    state=War,
    options=Options,
    version=2,
    folder=Path(__file__).parent,
    aliases=["聖杯戦争", "聖杯"],
    # Even whether these are refused can show that their sender is in a fight.
    private=["join", "npc", "set", "skill", "forget", "effect", "as", "done", "hold", "yes", "no", "answer"],
)
