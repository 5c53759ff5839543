"""Step 3: what costs no action."""

from teban.core import GM, Fields, Refusal, Rest, Text, clean_name, fold, unquoted
from teban.plugins.grail import ambush, fog
from teban.plugins.grail.factions import circle, faction_of, players
from teban.plugins.grail.field import Exchange, fight_of, one_faction, only_one, witnesses
from teban.plugins.grail.orders import why_no_action
from teban.plugins.grail.reports import deliver, note
from teban.plugins.grail.sheets import Character
from teban.plugins.grail.war import Table, rules

MOST_ACTIVE = 50


def _able(t: Table, me: list[Character]) -> list[Character]:
    able = [character for character in me if not why_no_action(t, character)]
    if not able:
        raise Refusal(why_no_action(t, me[0]) or "", name=me[0].name)
    return able


def _why_no_gear(t: Table, me: Character) -> str | None:
    """Gear also works in a fight or under fire, but not for someone taken by surprise."""
    if fight := fight_of(t, me):
        return "free.surprised" if ambush.edge(t, fight, me) > 0 else None
    return None if any(exchange.target == me.id for exchange in t.locals(Exchange)) else why_no_action(t, me)


def _use_gear(t: Table, me: Character, key: str, item: str) -> None:
    fight = fight_of(t, me)
    readers = witnesses(t, fight) if fight else players(t, faction_of(t, me))
    t.tell([GM, readers], key, name=me.name, item=item or Text("free.something"))


@rules.command("発動", private=True, example="!activate Wind Veil", offered=lambda t, me: not _why_no_gear(t, me))
def activate(t: Table, me: list[Character], item: Rest = "") -> None:
    """Free: activate a continuous 礼装 or 宝具. It stays in your sheet's "active" list until you !set it off."""
    user = only_one(t, me, "activate", lambda each: _why_no_gear(t, each))
    name = item and clean_name(unquoted(item))
    _use_gear(t, user, "free.activates", name)
    if name and fold(name) not in map(fold, user.active):
        if len(user.active) >= MOST_ACTIVE:
            raise Refusal("limit.exceeded", what=Text("limit.items"), limit=MOST_ACTIVE)
        user.active.append(name)


@rules.command(
    "使用", "消費", private=True, example="!use Potion hp+=5", offered=lambda t, me: not why_no_action(t, me)
)
def use(t: Table, me: list[Character], item: Rest = "", fields: Fields = ()) -> None:
    """Free: use a potion or spend 財産点, with any changes to your sheet, such as wealth-=1."""
    user = only_one(t, me, "use", lambda each: why_no_action(t, each))
    _use_gear(t, user, "free.uses", item)
    if fields:
        t.edit(user, fields)


@rules.command(
    "所在",
    "千里眼",
    "問い合わせ",
    private=True,
    example="!locate Red",
    offered=lambda t, me: me.sees_afar and not why_no_action(t, me),
)
def locate(t: Table, me: list[Character], faction: Rest = "") -> None:
    """Free, with 千里眼 or a 使い魔: ask where a faction is, or with no name all of them. It misses the concealed."""
    seers = [character for character in _able(t, me) if character.sees_afar]
    if not seers:
        raise Refusal("order.needs_eyes", name=me[0].name)
    wanted = fold(unquoted(faction))
    mine = faction_of(t, one_faction(seers))
    own = [each.id for each in circle(t, mine)]
    others = [c for c in t.actors if c.side not in own and c.at and c.state != "dead"]
    visible = [c for c in others if fog.follows(mine, c) or not fog.is_concealed(t, c)]
    sides = {c.side for c in visible if wanted in ("", fold(c.faction), fold(c.name))}
    found = [character for character in visible if character.side in sides]
    fog.see(t, mine, found)
    fog.report(t, mine, found, "free.located")
    mine.watched += [c.at for c in found if c.at and c.at not in mine.watched]
    if not found:
        note(t, mine, "free.not_located" if wanted else "free.none_located", text=faction)
    deliver(t, mine)


@rules.command(
    "気配遮断", private=True, example="!hide off", offered=lambda t, me: me.concealment > 0 and not why_no_action(t, me)
)
def hide(t: Table, me: list[Character], switch: bool = True) -> None:
    """Free: turn 気配遮断 on or off. It is on from the start for those who have it."""
    hiders = [character for character in _able(t, me) if character.concealment]
    if not hiders:
        raise Refusal("order.needs_concealment", name=me[0].name)
    one_faction(hiders)
    stepping_out = not switch and any(hider.hiding for hider in hiders)
    for hider in hiders:
        hider.hiding = switch
        key = "free.shows" if not switch else "free.hides_later" if hider.unmasked else "free.hides"
        t.tell([GM, players(t, faction_of(t, hider))], key, name=hider.name)
    if stepping_out:
        deliver(t, *fog.look_around(t))
