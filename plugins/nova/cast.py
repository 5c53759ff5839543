"""Casts, places, teams and the deck."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from msgspec import Struct, field

import teban.core
from teban.core import GM, INTERNAL, Actor, Field, Place, Refusal, Ruleset, Sight, Text, View, as_integer, fold
from teban.core.cards import Deck, Piles, playing_cards
from teban.plugins.nova.records import Turn
from teban.plugins.nova.skills import TWO_STEP, Technique, key

MOST_MINORS = 9

deck = Deck(playing_cards.pack(jokers=2) * 2, read=playing_cards.read)


def _read_minors(t: "Table", typed: str) -> int:
    count = as_integer(typed)
    if count is None or not 0 <= count <= MOST_MINORS:
        raise Refusal("turn.bad_minors", most=MOST_MINORS, text=typed)
    return count


class Cast(Actor[Technique]):
    """A cast or, as an NPC, one of the RL's guests."""

    reason: int = 0
    passion: int = 0
    life: int = 0
    mundane: int = 0
    #: The four 制御値.
    reason_control: int | None = None
    passion_control: int | None = None
    life_control: int | None = None
    mundane_control: int | None = None
    ar: Annotated[int, Field("アクションランク", "rank", minimum=0)] = 2
    style: Annotated[list[str], Field("styles")] = []
    minors: Annotated[int, Field(governed=True, usual=1, parse=_read_minors)] = 1
    team: Annotated[str, Field("faction", "陣営", seen=Sight.OUTSIDE, governed=True, brief=True)] = ""
    backstage: Annotated[bool, Field("裏舞台", seen=Sight.OUTSIDE, governed=True, brief=True)] = False
    hand: Annotated[list[str], deck.field] = []
    items: Annotated[list[str], Field("item", seen=Sight.ALLY, governed=True)] = []
    #: The 神業 used in this act.
    miracles: Annotated[list[str], Field(seen=Sight.OUTSIDE, governed=True, disclosed=True)] = []
    #: Its place in the RL's list, from 1.
    listed: Annotated[int | None, INTERNAL] = None
    #: Whether it has chosen a side of the stage in this scene.
    chosen: Annotated[bool, INTERNAL] = False
    #: It spent the last scene backstage.
    returning: Annotated[bool, INTERNAL] = False
    #: Others' support, kept for its next check in this scene.
    support: Annotated[int, INTERNAL] = 0
    hints: Annotated[list[str], INTERNAL] = []
    turn: Annotated[Turn, INTERNAL] = field(default_factory=Turn)

    def on_map(self) -> bool:
        return not self.backstage

    @property
    def is_kaze(self) -> bool:
        """A style may carry the marks for persona and key, as in カゼ◎●."""
        return any(word.strip("◎●") in ("kaze", "カゼ", "かぜ") for style in self.style for word in _words(style))

    def technique(self, name: str) -> Technique:
        """The skill on record, or else one that takes any card."""
        known = (skill for skill in self.skills if key(skill.name) == key(name))
        return next(known, None) or Technique(name=name, twostep=key(name) == TWO_STEP)

    def is_with(self, other: "Cast") -> bool:
        return other is self or (bool(self.team) and fold(self.team) == fold(other.team))

    def confides_in(self, other: "Cast") -> bool:
        """Someone hidden tells its team nothing, or they would learn of it."""
        return other is self or (not self.hidden and self.is_with(other))


def _words(style: str) -> list[str]:
    return fold(style).translate(str.maketrans("/+=・", "    ")).split()


class Event(Struct):
    name: str
    #: Counts up as the RL places events. Research reveals them in this order.
    number: int
    triggered_by: int | None = None
    found_by: list[int] = []

    def __str__(self) -> str:
        return self.name


def _new_event(t: "Table", name: str) -> Event:
    t.state.events_placed += 1
    return Event(name, t.state.events_placed)


class Spot(Place):
    """A 地点. All but its 〈社会〉 is the RL's secret."""

    society: Annotated[str, Field("social", seen=Sight.OUTSIDE)] = ""
    event: Annotated[Event | None, Field(seen=Sight.GM, parse=_new_event)] = None
    group: Annotated[str, Field("群", "グループ", seen=Sight.GM)] = ""
    flag: Annotated[str, Field(seen=Sight.GM)] = ""
    hint: Annotated[str, Field(seen=Sight.GM)] = ""
    cleared: Annotated[bool, Field("clear", seen=Sight.GM)] = False


class Act(Piles):
    events_placed: Annotated[int, INTERNAL] = 0
    known_groups: Annotated[list[str], Field("groups", seen=Sight.OUTSIDE)] = []


class Options(Struct):
    cap: Annotated[int, Field(minimum=1)] = 25
    rl_hand: Annotated[int, Field(minimum=0)] = 4


Table = teban.core.Table[Cast, Act, Spot]
rules = Ruleset(
    "nova",
    actor=Cast,
    place=Spot,
    state=Act,
    options=Options,
    folder=Path(__file__).parent,
    aliases=["N◎VA", "トーキョーN◎VA", "ノヴァ"],
)
deck.serve(rules, size=lambda t, cast: 2 + cast.ar if cast else t.options(Options).rl_hand)


def team_of(t: Table, me: Cast) -> list[Cast]:
    """Those who share a cast's secrets. With no team, that is nobody else."""
    return [cast for cast in t.actors if me.confides_in(cast)]


def is_unseen(t: Table, *casts: Cast) -> bool:
    """Whether only the hidden take part in something."""
    return not any(map(t.room.sees, casts))


def must_not_pause(t: Table, *casts: Cast) -> bool:
    """Waiting for an answer would give the hidden away, unless the room is waiting for the RL already."""
    return is_unseen(t, *casts) and t.wait is not None and t.wait.is_known(t.room)


def say_between(t: Table, casts: list[Cast], words: Callable[[View[Cast]], Text]) -> None:
    """Tell the room what casts do to one another or, if it sees none of them, only the RL and their players."""
    if not is_unseen(t, *casts):
        t.say(words(t.room))
        return
    for reader in {GM: None} | {cast.owner: None for cast in casts if cast.owner and cast.owner not in t.gms}:
        t.tell(reader, words(t.view_of(reader)))


@rules.sight
def sight(t: Table, view: View[Cast], cast: Cast) -> Sight:
    if cast.npc:
        return Sight.OUTSIDE
    return Sight.ALLY if view.user and any(mate.owner == view.user for mate in team_of(t, cast)) else Sight.SHEET


@rules.on_add
def keep_out_of_teams(t: Table, cast: Cast) -> None:
    """Or anyone could read a team's secrets by joining it with a new cast."""
    if cast.team and t.started and not t.is_gm:
        t.change(cast, "team", "", Text("scene.team_is_rls"))
