"""アイテムのやり取り: one free, one for each minor before the major, and one for a discard."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from teban.core import GM, PrivateRefusal, Refusal, Rest, Text, fold, unquoted, word_for
from teban.core.cards import playing_cards
from teban.plugins.nova.cast import Cast, Table, deck, is_unseen, must_not_pause, rules, say_between, team_of
from teban.plugins.nova.turn import TURNS, can_still_act, require_stage, take_minor

Price = Literal["free", "minor", "discard"]
#: As in "!give Key to Jin".
_LINKS = ("to", "from")


class Offer(Struct):
    giving: bool
    item: str
    price: Price
    card: str
    #: It was typed in the room, so the item's name is no secret.
    public: bool


def _price(t: Table, me: Cast, other: Cast, card: str) -> Price:
    """The cheapest kind of exchange that is left. It rests on nothing secret."""
    turn = me.turn
    if other.backstage:
        raise Refusal("backstage.no_partner", name=other.name)
    if t.map and other.at not in turn.route:
        raise Refusal(
            "exchange.off_route", name=me.name, other=other.name, route=" → ".join(turn.route) or Text("value.none")
        )
    if card:
        if "discard" in turn.exchanges:
            raise Refusal("exchange.one_discard")
        return "discard"
    together = other.at == me.at
    if together and me.at in turn.minors_at:
        return "minor"
    if "free" not in turn.exchanges:
        return "free"
    has_minor = {"minor", "major"} <= set(t.left(me))
    if together and has_minor and me.at:
        return "minor"
    reason = "exchange.on_the_spot" if has_minor or turn.minors_at else "exchange.no_minor"
    raise Refusal(
        reason, other=other.name, hint=Text("exchange.all_used" if "discard" in turn.exchanges else "exchange.discard")
    )


def _held(holder: Cast, typed: str) -> str | None:
    return next((item for item in holder.items if fold(item) == fold(typed)), None)


def _not_held(holder: Cast, typed: str) -> dict[str, object]:
    return {"name": holder.name, "item": typed, "items": holder.items or Text("value.none")}


def _readings(words: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The ways to part some words into a name and an item, the name first or last."""
    for cut in reversed(range(1, len(words))):
        yield words[:cut], words[cut:]
    for cut in range(1, len(words)):
        is_linked = cut > 1 and fold(words[cut - 1]) in _LINKS
        yield words[cut:], words[: cut - is_linked]


def _is_name(t: Table, typed: str) -> bool:
    return any(t.view.named(typed.removesuffix(particle)) for particle in ("", "に", "から"))


def _read_deal(t: Table, words: list[str]) -> tuple[Cast, str, str]:
    """The partner, the item and any card after them. An item may be spelt like a card, as C4 is."""
    card = playing_cards.read(words[-1]) or ""
    readings = [(name, item, card) for name, item in _readings(words[:-1]) if card]
    readings += [(name, item, "") for name, item in _readings(words)]
    known = (reading for reading in readings if _is_name(t, " ".join(reading[0])))
    name, item, card = next(known, (words[:1], words[1:], ""))
    return t.view.find(" ".join(name)), unquoted(" ".join(item).removesuffix("を")), card


def _offer(t: Table, me: Cast, words: list[str], *, giving: bool) -> None:
    require_stage(t, me, "backstage.no_exchange")
    other, item, card = _read_deal(t, words)
    if other is me:
        raise Refusal("exchange.self")
    price = _price(t, me, other, card)
    if card:
        deck.require(t, me, card)
    # What the other holds is not looked at until they agree.
    offered = _held(me, item) if giving else item
    if offered is None:
        raise PrivateRefusal("exchange.not_held", **_not_held(me, item))
    offer = Offer(giving, offered, price, card, public=not t.private)
    key, paid = "exchange.offers" if giving else "exchange.asks", word_for(t, price, "price")
    _announce(t, me, other, offer, key, price=paid)
    t.ask(other, consent_aside if must_not_pause(t, me, other) else consent, by=me, offer=offer)


def _announce(t: Table, me: Cast, partner: Cast, offer: Offer, key: str, **values: object) -> None:
    if is_unseen(t, me, partner):
        values["item"] = offer.item
        say_between(t, [me, partner], lambda view: Text(key, who=view.name(me), other=view.name(partner), **values))
        return
    values |= {"who": t.room.name(me), "other": t.room.name(partner)}
    t.say(key, item=offer.item if offer.public else Text("exchange.something"), **values)
    if not offer.public:
        t.tell([GM, team_of(t, me), team_of(t, partner)], key, item=offer.item, **values)


def _has_partner(t: Table, me: Cast) -> bool:
    others = [cast for cast in t.room.actors if cast is not me and not cast.backstage]
    return can_still_act(t, me) and any(cast.at in me.turn.route for cast in others)


@rules.command("渡す", "譲渡", during=TURNS, example="!give Jin Key", offered=_has_partner)
def give(t: Table, me: Cast, name: str, item: str, card: Rest = "") -> None:
    """Offer an item to someone on this turn's route. One is free; then it takes the minor, or the card I name."""
    _offer(t, me, [name, item, *card.split()], giving=True)


@rules.command("貰う", "もらう", "受け取る", during=TURNS, example="!take Jin Key", offered=_has_partner)
def take(t: Table, me: Cast, name: str, item: str, card: Rest = "") -> None:
    """Ask someone on this turn's route for an item. One is free; then it takes the minor, or the card I name."""
    _offer(t, me, [name, item, *card.split()], giving=False)


def _pay(t: Table, me: Cast, offer: Offer) -> None:
    turn = me.turn
    if offer.price == "discard":
        deck.discard(t, me, offer.card)
        t.say("exchange.discards", who=me, card=offer.card)
    elif offer.price == "minor":
        if me.at not in turn.minors_at:
            take_minor(t, me)
        if me.at in turn.minors_at:
            turn.minors_at.remove(me.at)
    turn.exchanges.append(offer.price)
    turn.begun = True


def _can_be_kept(t: Table, me: Cast, *, by: Cast, offer: Offer) -> bool:
    """The RL may have taken the item or the card away meanwhile, and a refusal would show the other what is left."""
    return (not offer.giving or offer.item in by.items) and (not offer.card or offer.card in deck.hand(t, by))


@rules.question(default="no", needed=_can_be_kept)
def consent(t: Table, me: Cast, answer: bool, /, *, by: Cast, offer: Offer) -> None:
    """Do you agree to the exchange with {by}?"""
    if not answer:
        t.say("exchange.declined", who=me)
        return
    giver, taker = (by, me) if offer.giving else (me, by)
    item = _held(giver, offer.item)
    t.revealed = True
    if item is None:
        say_between(t, [me, by], lambda view: Text("exchange.falls_through"))
        t.tell(giver, "exchange.not_held", **_not_held(giver, offer.item))
        return
    _pay(t, by, offer)
    giver.items.remove(item)
    taker.items.append(item)
    _announce(t, giver, taker, replace(offer, item=item), "exchange.done")


@rules.question(default="no", aside=True, needed=_can_be_kept)
def consent_aside(t: Table, me: Cast, answer: bool, /, *, by: Cast, offer: Offer) -> None:
    """Do you agree to the exchange with {by}? The table is not waiting."""
    consent(t, me, answer, by=by, offer=offer)
