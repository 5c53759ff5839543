"""What people can set: a character's sheet, an area's, and the table's options."""

from typing import Annotated, Any, Literal, cast, get_args

from msgspec import Struct

from teban.core import (
    INTERNAL,
    Actor,
    Field,
    Place,
    Refusal,
    Sight,
    Table,
    as_boolean,
    as_integer,
    clean_name,
    fold,
    match_word,
    suggestion,
    word_for,
    wrong_word,
)
from teban.core.contest import Rounding, read_check
from teban.core.random_tables import find_table, list_tables

Check = Literal["search", "conceal", "alert", "flee", "cast", "clear", "attack", "defend"]
Kind = Literal[
    "sleep",
    "search",
    "track",
    "cast",
    "move",
    "ambush",
    "craft",
    "fortify",
    "snipe",
    "parley",
    "shake",
    "other",
    "idle",
]
#: 対人, 対軍, 対城 and 対界.
Scale = Literal["person", "army", "castle", "world"]
_OTHER_SCALES = {"personnel": "person", "unit": "person", "human": "person", "fortress": "castle"}
#: The orders that someone who fights cannot also carry out.
CHECKED: tuple[Kind, ...] = ("search", "track", "cast", "snipe", "shake")


def _rank(t: Table, text: str) -> int:
    """A skill that one has or lacks may be given as a number or as yes."""
    rank = as_integer(text)
    if rank is None and (has := as_boolean(text)) is not None:
        return int(has)
    if rank is None or rank < 0:
        raise Refusal("grail.not_a_rank", text=text)
    return rank


def _area(t: Table, text: str) -> str:
    return t.map.find(text) if t.map else clean_name(text)


def _random_table(t: Table, text: str) -> str:
    table = find_table(t, text, t.view_of(t.user))
    if table is None:
        raise Refusal("event.no_table", text=text, hint=suggestion(text, [x.name for x in list_tables(t, t.view)]))
    return table.name


def _collateral(t: Table, text: str) -> str:
    reading = match_word(t, text, ("exposed", "full")) or {True: "full", False: "exposed", None: ""}[as_boolean(text)]
    if not reading:
        raise wrong_word(t, word_for(t, "collateral", "field"), text, ("exposed", "full"))
    return reading


def scale_named(t: Table, text: str) -> Scale | None:
    word = fold(text).removeprefix("anti").removesuffix("宝具").lstrip("-_ ")
    return cast("Scale | None", match_word(t, _OTHER_SCALES.get(word, word), get_args(Scale)))


def read_scale(t: Table, text: str) -> str:
    scale = scale_named(t, text)
    if scale is None:
        raise wrong_word(t, word_for(t, "class", "field"), text, get_args(Scale))
    return scale


def _number(*aliases: str, **more: Any) -> Field:
    return Field(*aliases, usual=0, **more)


def _bonus(*checks: str) -> Field:
    forms = ("{}", "{}_bonus", "{}_gear", "{}_equipment", "gear_{}")
    return _number(*[form.format(check) for check in checks for form in forms])


Expression = Annotated[str | None, Field(parse=read_check)]
#: Something that the bot has decided, and the GM may decide otherwise.
Ruling = Annotated[bool, Field(seen=Sight.GM, governed=True)]


class Order(Struct, omit_defaults=True):
    kind: Kind
    #: Its object, in the words that its sender knows it by.
    what: str = ""
    place: str | None = None
    #: The id of the faction or the character that it is aimed at.
    faction: int | None = None
    target: int | None = None
    if_found: bool = False
    text: str = ""
    #: Dice or a result, in place of the character's check.
    roll: str = ""
    damage: int | None = None


class Character(Actor, omit_defaults=True):
    faction: Annotated[
        str, Field(seen=Sight.NAME, governed=True, brief=True, parse=lambda t, text: text and clean_name(text))
    ] = ""
    role: Annotated[Literal["servant", "master"], Field(seen=Sight.NAME, governed=True, brief=True)] = "servant"
    true_name: Annotated[str, Field("truename", "true-name", seen=Sight.OWNER)] = ""
    state: Annotated[Literal["ok", "out", "dead"], Field(seen=Sight.OUTSIDE, governed=True, brief=True, usual="ok")] = (
        "ok"
    )
    hp: Annotated[int, Field(gauge=True)] = 0
    #: 本拠地 and 陣地. Every member of a faction has the same.
    home: Annotated[str | None, Field("base", "拠点", seen=Sight.ALLY, governed=True, parse=_area)] = None
    territory: Annotated[str | None, Field("fort", "workshop", seen=Sight.ALLY, governed=True, parse=_area)] = None

    agility: Annotated[int, _number("agi")] = 0
    mana: Annotated[int, _number()] = 0
    magic: Annotated[int, _number()] = 0
    perception: Annotated[int, _number()] = 0
    concealment: Annotated[int, _number(minimum=0)] = 0
    clairvoyance: Annotated[int, _number(parse=_rank)] = 0
    familiar: Annotated[int, _number(parse=_rank)] = 0
    ranged: Annotated[int, _number("射撃", parse=_rank)] = 0
    #: The best of 便利魔術, 社会 and カリスマ counts for 人払い.
    utility: Annotated[int, _number()] = 0
    social: Annotated[int, _number("society")] = 0
    charisma: Annotated[int, _number()] = 0
    attack: Annotated[int, _number()] = 0
    defence: Annotated[int, _number("defense")] = 0
    damage: Annotated[int, _number()] = 0
    #: The HP that a completed sleep gives back.
    recovery: Annotated[int, _number(minimum=0)] = 0
    wealth: Annotated[int, _number(minimum=0)] = 0
    #: Opponents see what is activated in a fight.
    active: Annotated[list[str], Field(disclosed=True)] = []

    search_bonus: Annotated[int, _bonus("search", "track")] = 0
    conceal_bonus: Annotated[int, _bonus("conceal", "concealment", "hide", "ambush")] = 0
    alert_bonus: Annotated[int, _bonus("alert")] = 0
    flee_bonus: Annotated[int, _bonus("flee", "flight")] = 0
    cast_bonus: Annotated[int, _bonus("cast")] = 0
    clear_bonus: Annotated[int, _bonus("clear")] = 0
    attack_bonus: Annotated[int, _number("attack_gear")] = 0
    defend_bonus: Annotated[int, _bonus("defend")] = 0

    search_check: Expression = None
    conceal_check: Expression = None
    alert_check: Expression = None
    flee_check: Expression = None
    cast_check: Expression = None
    clear_check: Expression = None
    attack_check: Expression = None
    defend_check: Expression = None

    #: Has been in a fight this turn.
    fought: Annotated[bool, Field(seen=Sight.ALLY, governed=True, brief=True)] = False
    #: The id of its faction. Names are not unique, since a clash would show that a hidden faction exists.
    side: Annotated[int, INTERNAL] = 0
    #: The id of a faction that it has asked to join.
    applying: Annotated[int | None, INTERNAL] = None
    hiding: Annotated[bool, INTERNAL] = True

    # The rest lasts for one action turn.
    order: Annotated[Order | None, INTERNAL] = None
    #: It ambushed at step 2, which was its action.
    spent: Ruling = False
    #: It has made its attack of this combat turn.
    attacked: Ruling = False
    #: It gave its order before an ambush at step 2 caught it, and may think again.
    shaken: Annotated[bool, INTERNAL] = False
    #: Its 気配遮断 has dropped.
    unmasked: Ruling = False
    disturbed: Ruling = False
    travelled: Annotated[bool, INTERNAL] = False
    may_return: Annotated[bool, INTERNAL] = False
    #: Its answer to `!return` or `!stay`, if it has given one.
    returning: Annotated[bool | None, INTERNAL] = None

    def can_act(self) -> bool:
        return self.state == "ok"

    @property
    def is_npc(self) -> bool:
        """Whether it acts in step 6. An NPC that was handed to a player acts with the PCs."""
        return self.npc and self.owner is None

    @property
    def is_secret(self) -> bool:
        """Whether the GM keeps it from every player, its own faction's too."""
        return self.hidden and self.owner is None

    @property
    def sees_afar(self) -> bool:
        return bool(self.clairvoyance or self.familiar)

    @property
    def hides(self) -> bool:
        return self.hidden or (self.concealment > 0 and self.hiding and not self.unmasked and self.can_act())

    @property
    def leaves_a_trail(self) -> bool:
        """Whether those who track its faction find it too."""
        return not self.hidden and self.state != "dead"

    def ordered(self, *kinds: Kind) -> bool:
        return self.order is not None and self.order.kind in kinds

    def base(self, check: Check) -> int:
        sums: dict[Check, int] = {
            "search": self.mana + self.magic + self.perception + self.search_bonus,
            "conceal": self.concealment + self.conceal_bonus,
            "alert": self.perception + self.alert_bonus,
            "flee": self.agility + self.flee_bonus,
            "cast": self.mana + self.magic + self.cast_bonus,
            "clear": max(self.utility, self.social, self.charisma) + self.clear_bonus,
            "attack": self.attack + self.attack_bonus,
            "defend": self.defence + self.defend_bonus,
        }
        return sums[check]

    def rest(self) -> None:
        """Forget the action turn."""
        self.order = self.returning = None
        self.fought = self.spent = self.attacked = self.shaken = self.unmasked = False
        self.disturbed = self.travelled = self.may_return = False


class Area(Place, omit_defaults=True):
    population: Annotated[int, Field("pop", seen=Sight.GM, usual=0, minimum=0, disclosed=True)] = 0
    #: People lost in fights that the town has not heard of.
    unreported: Annotated[int, Field(seen=Sight.GM, usual=0, minimum=0, disclosed=True)] = 0
    #: The population as the news last gave it.
    reported: Annotated[int | None, INTERNAL] = None


class Options(Struct):
    check: Annotated[str, Field(parse=read_check)] = "2D6+{base}"
    day: Annotated[str | None, Field("昼", seen=Sight.GM, parse=_random_table)] = None
    night: Annotated[str | None, Field("夜", seen=Sight.GM, parse=_random_table)] = None
    rounding: Rounding = "exact"
    collateral: Annotated[Literal["exposed", "full"], Field(parse=_collateral)] = "exposed"
    allies: bool = False
