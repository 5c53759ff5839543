"""Declaring the fields of a sheet: what they are called, who sees them and who may change them."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any


class Sight(IntEnum):
    """How much of a character a viewer sees. Each level includes those before it."""

    #: Not even that it exists.
    NONE = 0
    NAME = 1
    #: What anyone looking at it would: where it is, and a band in place of each gauge. An NPC, to players.
    OUTSIDE = 2
    #: Its numbers. A player character, to the room.
    SHEET = 3
    #: What it shares with its own side. Only a ruleset's `sight` hook gives this.
    ALLY = 4
    OWNER = 5
    GM = 6
    #: No viewer has this. A field that needs it is the rules' own bookkeeping.
    RULES = 7


class Field:
    """Goes inside `Annotated` on a sheet's field, an option or a command's parameter.

    `aliases` are other names to type it by. The catalogues' `field.NAME` is its label, and an alias too.
    `seen` is the least sight that shows it. A `governed` field is the GM's alone once play starts.
    A `gauge` remembers its maximum and shows as a band from outside. A `brief` field is in the table's overview.
    Like a blank, a `usual` value goes without saying there.
    A `disclosed` field is one that the rules sometimes tell to those who cannot see it, so `teban check` allows that.
    A `briefed` field reaches its keeper through a `briefing` hook, so an edit of it is not sent to them as well.
    `dice` names another field, which keeps the dice that this number was last rolled with.
    `parse(t, text)` reads a typed value, and `show(value)` gives the words for one.
    """

    def __init__(
        self,
        *aliases: str,
        seen: Sight = Sight.SHEET,
        governed: bool = False,
        gauge: bool = False,
        brief: bool = False,
        disclosed: bool = False,
        briefed: bool = False,
        usual: object = None,
        minimum: int | None = None,
        dice: str | None = None,
        parse: Callable[[Any, str], object] | None = None,
        show: Callable[[Any], object] | None = None,
    ) -> None:
        self.aliases = aliases
        self.seen = seen
        self.governed = governed
        self.gauge = gauge
        self.brief = brief
        self.disclosed = disclosed
        self.briefed = briefed
        self.usual = usual
        self.minimum = minimum
        self.dice = dice
        self.parse = parse
        self.show = show


#: Marks a field that nobody sees or types.
INTERNAL = Field(seen=Sight.RULES)
