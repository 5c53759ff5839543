"""Step 4 and step 6: one sealed order for each character. An order is checked only against what its sender knows."""

import re
from collections.abc import Callable
from typing import Annotated

from teban.core import GM, Field, Refusal, Rest, Text, suggestion, unquoted
from teban.plugins.grail import fog, searching
from teban.plugins.grail.checks import typed_roll
from teban.plugins.grail.factions import faction_of, known_to, named, pick, stance
from teban.plugins.grail.field import fight_of, names, only_one
from teban.plugins.grail.sheets import CHECKED, Area, Character, Kind, Order
from teban.plugins.grail.war import Phase, Table, rules

Roll = Annotated[str, Field(parse=typed_roll)]
_IF_FOUND = re.compile(r"[\s,、]*[(（]?(?:\bif[\s_-]*found|発見したら|発見時|見つけたら)[)）]?$", re.IGNORECASE)
_TOWARDS = re.compile(r"^to\s+|\s*[へに]$", re.IGNORECASE)


def why_no_action(t: Table, me: Character) -> str | None:
    """Orders and free actions are open from the start of the turn, so that nobody has to wait for a step."""
    if t.state.phase == Phase.IDLE:
        return "order.not_started"
    if t.state.phase > (Phase.NPC_ORDERS if me.is_npc else Phase.ORDERS):
        return "order.closed"
    if not me.can_act():
        return "order.unable"
    return "order.fighting" if fight_of(t, me) else None


def _why_not(t: Table, me: Character, kind: Kind) -> str | None:
    if closed := why_no_action(t, me):
        return closed
    reasons = {
        "order.spent": me.spent and kind != "idle",
        "order.fought": me.fought and kind in CHECKED,
        "order.needs_eyes": kind == "track" and not me.sees_afar,
        "order.needs_concealment": kind == "ambush" and not me.concealment,
        "order.needs_bow": kind == "snipe" and not (me.ranged and me.clairvoyance),
        "order.not_tracked": kind == "shake" and not faction_of(t, me).feels_tracked,
        "order.nowhere": kind in ("fortify", "snipe") and me.at is None,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _who(t: Table, me: list[Character], kind: Kind) -> Character:
    return only_one(t, me, kind, lambda character: _why_not(t, character, kind))


def _offered(kind: Kind) -> Callable[[Table, Character], bool]:
    return lambda t, me: not _why_not(t, me, kind)


def describe(order: Order) -> Text:
    words = Text(f"deed.{order.kind}", what=order.what)
    words = Text("order.if_found", order=words) if order.if_found else words
    return Text("sheet.detailed", name=words, details=order.text) if order.text else words


def _record(t: Table, me: Character, order: Order) -> None:
    """Nobody else is sent a word: the GM reads orders in `!status`, and when they are carried out."""
    key = "order.revised" if me.order and not me.ordered("idle") else "order.given"
    me.order, me.shaken = order, False
    t.tell(t.user or me, key, name=me.name, order=describe(order))


def _give(t: Table, me: Character, order: Order) -> None:
    _record(t, me, order)
    unordered = _unordered(t, [each for each in t.actors if each.owner == me.owner == t.user])
    # From step 4 on, the prompt says this.
    if unordered and t.state.phase < Phase.ORDERS:
        t.reply("order.still_to_give", names=names(unordered))


def _unordered(t: Table, characters: list[Character]) -> list[Character]:
    return [each for each in characters if each.order is None and not why_no_action(t, each)]


@rules.command("睡眠", "寝る", private=True, example="!sleep", offered=_offered("sleep"))
def sleep(t: Table, me: list[Character]) -> None:
    """Order: sleep. It completes at the end of the turn, unless you are fought or sniped at."""
    _give(t, _who(t, me, "sleep"), Order("sleep"))


@rules.command("探索", "範囲探索", private=True, example="!search Temple", offered=_offered("search"))
def search(t: Table, me: list[Character], area: Area | None = None, *, roll: Roll = "") -> None:
    """Order: search an area for those hiding there. Any but your own needs 千里眼 or a 使い魔."""

    def out_of_sight(each: Character) -> str | None:
        if area is None:
            return None if each.at else "order.nowhere"
        return None if each.sees_afar or each.at == area.name else "order.needs_eyes"

    searcher = only_one(t, me, "search", lambda each: _why_not(t, each, "search") or out_of_sight(each))
    place = area.name if area else searcher.at
    _give(t, searcher, Order("search", place or "", place, roll=roll))


@rules.command(
    "追跡",
    "探索追跡",
    "ロック",
    "lock",
    private=True,
    example="!track Red",
    offered=lambda t, me: bool(searching.leads_of(t, me)) or not _why_not(t, me, "track"),
)
def track(t: Table, me: list[Character], faction: Rest, *, roll: Roll = "") -> None:
    """Order: find and follow a faction that you know. After a won area search, follow one that you beat."""
    if searchers := [character for character in me if searching.leads_of(t, character)]:
        searching.follow_lead(t, searchers, faction)
        return
    tracker = _who(t, me, "track")
    quarry = pick(t, faction, known_to(t, tracker))
    _give(t, tracker, Order("track", quarry.name, faction=quarry.id, roll=roll))


@rules.command("魔術", "魔術判定", private=True, example="!cast Heal Keeper", offered=_offered("cast"))
def cast(t: Table, me: list[Character], text: Rest = "", *, roll: Roll = "") -> None:
    """Order: make a magic check, such as for healing. The GM rules on its effect."""
    _give(t, _who(t, me, "cast"), Order("cast", text=text, roll=roll))


def _journey(t: Table, me: Character, kind: Kind, where: str, roll: str = "") -> None:
    typed = unquoted(_IF_FOUND.sub("", where))
    is_place = t.map.lookup(typed) is not None
    known = [] if is_place else known_to(t, me)
    if not (is_place or named(t, typed, known)):
        typed = _TOWARDS.sub("", typed) or typed
    if place := t.map.lookup(typed) if typed else me.at:
        if t.map.is_wall(place):
            raise Refusal("map.wall", place=place)
        _give(t, me, Order(kind, place, place, roll=roll))
    elif named(t, typed, known):
        quarry = pick(t, typed, known)
        if kind == "ambush" and stance(t, faction_of(t, me), quarry) != "hostile":
            raise Refusal("order.not_hostile", faction=quarry.name)
        _give(t, me, Order(kind, quarry.name, faction=quarry.id, if_found=True, roll=roll))
    elif not t.map:
        raise Refusal("map.none")
    else:
        hint = suggestion(typed, [each.name for each in t.map.places] + [each.name for each in known])
        raise Refusal("order.no_destination", text=typed, hint=hint)


@rules.command("移動", "戦闘", private=True, example="!move Bridge", offered=_offered("move"))
def move(t: Table, me: list[Character], destination: Rest) -> None:
    """Order: go to an area, or to a faction if it is found, and fight any hostile faction that you see there."""
    _journey(t, _who(t, me, "move"), "move", destination)


@rules.command("奇襲", private=True, example="!ambush Temple", offered=_offered("ambush"))
def ambush(t: Table, me: list[Character], destination: Rest = "", *, roll: Roll = "") -> None:
    """Order: like !move, but open with a 奇襲. In your own area, given early enough, it happens at step 2."""
    _journey(t, _who(t, me, "ambush"), "ambush", destination, roll)


@rules.command("道具作成", "作成", private=True, example="!craft Potion", offered=_offered("craft"))
def craft(t: Table, me: list[Character], item: Rest = "") -> None:
    """Order: make something. It completes at the end of the turn, unless you are fought or sniped at."""
    _give(t, _who(t, me, "craft"), Order("craft", text=item))


@rules.command("陣地作成", "陣地", private=True, example="!fortify", offered=_offered("fortify"))
def fortify(t: Table, me: list[Character], area: Area | None = None) -> None:
    """Order: build your faction's 陣地 where you stand, unless you are fought or sniped at."""

    def elsewhere(each: Character) -> str | None:
        return "order.not_there" if area and area.name != each.at else None

    _give(t, only_one(t, me, "fortify", lambda each: _why_not(t, each, "fortify") or elsewhere(each)), Order("fortify"))


@rules.command("狙撃", private=True, example="!snipe Ferryman if found", offered=_offered("snipe"))
def snipe(t: Table, me: list[Character], target: Rest, *, damage: int | None = None, roll: Roll = "") -> None:
    """Order: shoot at someone in another area, whose position you know or, with "if found", learn this turn."""
    sniper = _who(t, me, "snipe")
    typed, mine = _IF_FOUND.sub("", target), faction_of(t, sniper)
    victim, if_found = t.view.find(unquoted(typed)), typed != target
    if victim.side == sniper.side:
        raise Refusal("order.own_side", name=victim.name)
    place = victim.at if sniper.is_npc else fog.whereabouts(t, mine, victim)
    if place is None and not if_found:
        raise Refusal("order.position_unknown", name=victim.name)
    if place == sniper.at and not if_found:
        raise Refusal("order.too_close", name=victim.name)
    _give(t, sniper, Order("snipe", victim.name, target=victim.id, if_found=if_found, roll=roll, damage=damage))


@rules.command("外交", "交渉", private=True, example="!parley Red A truce?", offered=_offered("parley"))
def parley(t: Table, me: list[Character], faction: str, text: Rest = "") -> None:
    """Order: open talks with a hostile or neutral faction that you know. The GM rules on the outcome."""
    envoy = _who(t, me, "parley")
    other = pick(t, faction, known_to(t, envoy))
    if stance(t, faction_of(t, envoy), other) == "ally":
        raise Refusal("order.already_allies", faction=other.name)
    _give(t, envoy, Order("parley", other.name, faction=other.id, text=text))


@rules.command("振り切る", "追跡解除", "解除", private=True, example="!shake", offered=_offered("shake"))
def shake(t: Table, me: list[Character], *, roll: Roll = "") -> None:
    """Order: try to shake off whoever is tracking your faction."""
    _give(t, _who(t, me, "shake"), Order("shake", roll=roll))


@rules.command("その他", private=True, example="!other Ask around the docks", offered=_offered("other"))
def other(t: Table, me: list[Character], text: Rest) -> None:
    """Order: anything else, for the GM to rule on."""
    _give(t, _who(t, me, "other"), Order("other", text=text))


@rules.command("何もしない", "様子見", private=True, example="!idle", offered=_offered("idle"))
def idle(t: Table, me: list[Character]) -> None:
    """Order: do nothing. With !as it takes an order back; without, it is for each of yours who has none."""
    if len(me) == 1:
        _give(t, _who(t, me, "idle"), Order("idle"))
    elif not _pass_up(t, me):
        raise Refusal(why_no_action(t, me[0]) or "order.all_given", name=me[0].name)


def _pass_up(t: Table, me: list[Character]) -> bool:
    unordered = _unordered(t, me)
    for character in unordered:
        _record(t, character, Order("idle"))
    return bool(unordered)


@rules.on_early_done
def nothing_more(t: Table, me: list[Character]) -> bool:
    """`!done` before step 4 gives no orders, as it would then. After the last order it does no harm."""
    wait = t.wait
    if wait is None or not me:
        return False
    if any(each in wait.actors for each in me) or (t.is_gm and not t.acting_as and GM in wait.readers):
        return False  # They owe the answer to a question.
    if not _pass_up(t, me):
        t.reply("order.nothing_due")
    return True
