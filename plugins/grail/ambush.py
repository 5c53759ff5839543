"""奇襲: the contest of 気配遮断 and 警戒, and the one attack that follows it."""

from teban.core import GM, Procedure, Refusal, Text, Window
from teban.core.contest import Contest, Score
from teban.plugins.grail.checks import roll, show
from teban.plugins.grail.factions import factions_of, players
from teban.plugins.grail.field import Exchange, Fight, announce, fighting, is_in, is_over, names, present, witnesses
from teban.plugins.grail.fog import tracks, unmask
from teban.plugins.grail.sheets import Character
from teban.plugins.grail.war import Faction, Table, View, rules


def spring(t: Table, fight: Fight, ambusher: Character, victims: list[Character]) -> None:
    """Watchers' rolls are kept from the ambusher, or their absence would show who has been tracking it."""
    announce(t, "ambush.sprung", name=ambusher.name, factions=[each.name for each in factions_of(t, victims)])
    unmask(t, ambusher)
    ambusher.attacked = False
    stealth = roll(t, ambusher, "conceal", ambusher.order.roll if ambusher.order else "")
    show(t, ambusher, stealth, witnesses(t, fight))
    fight.ambush = Contest([Score(ambusher.id, stealth.total)], [])
    for faction in factions_of(t, victims):
        fight.ambushed.append(faction.id)
        if tracks(t, faction, ambusher.side):
            fight.forewarned.append(faction.id)
            t.tell([GM, players(t, faction)], "ambush.forewarned", faction=faction.name)
            continue
        watchers = [victim for victim in victims if victim.side == faction.id]
        for watcher in watchers:
            result = roll(t, watcher, "alert")
            show(t, watcher, result, [])
            fight.ambush.opponents.append(Score(watcher.id, result.total))
        tell_odds(t, fight, faction)
        if len({edge(t, fight, watcher) for watcher in watchers}) > 1:
            t.tell([GM, players(t, faction)], "ambush.may_share")


def edge(t: Table, fight: Fight, target: Character) -> int:
    """By how much the ambusher beats a character's alert. Below zero, the watcher has won."""
    rolls = fight.ambush
    if rolls is None or (own := rolls.score(target)) is None or own in rolls.challengers:
        return 0
    alerts = [own]
    if target.side in fight.sharing:
        alerts = [score for score in rolls.opponents if t.actor(score.actor).side == target.side]
    return int(Contest(rolls.challengers, [max(alerts, key=lambda score: score.value)]).margin)


def tell_odds(t: Table, fight: Fight, faction: Faction) -> None:
    for watcher in present(t, fight):
        if watcher.side == faction.id:
            margin = edge(t, fight, watcher)
            key = "ambush.surprised" if margin > 0 else "ambush.ready"
            t.tell([GM, players(t, faction)], key, name=watcher.name, margin=abs(margin))


def is_open(t: Table, fight: Fight) -> bool:
    """The contest closes when the ambusher's attack is defended against."""
    return fight.ambush is not None and not any(exchange.mode for exchange in t.locals(Exchange))


def is_ambusher(fight: Fight, character: Character) -> bool:
    return fight.ambush is not None and fight.ambush.challengers[0].actor == character.id


def _may_share(t: Table, me: Character) -> bool:
    return any(is_open(t, fight) and me.side in fight.ambushed and is_in(fight, me) for fight in t.locals(Fight))


@rules.command("警戒", "念話", during=("ambush", "defence"), private=True, example="!alert", offered=_may_share)
def alert(t: Table, me: list[Character]) -> None:
    """When ambushed, let everyone of your faction in the fight use its best 警戒 roll."""
    watchers = [character for character in me if _may_share(t, character)]
    if not watchers:
        raise Refusal("ambush.no_alert")
    fight = t.local(Fight)
    for faction in factions_of(t, watchers):
        fight.sharing += [faction.id] * (faction.id not in fight.sharing)
        t.tell([GM, players(t, faction)], "ambush.shared", faction=faction.name)
        tell_odds(t, fight, faction)


def _words(t: Table, view: View, waiting: list[Character]) -> Text:
    mine = view.gm or waiting[0].owner == view.user
    return Text("ambush.prompt" if mine else "fight.waiting", names=names(waiting))


def close_ambush(t: Table) -> None:
    t.local(Fight).ambush = None


SURPRISE = Procedure(
    "surprise",
    Window(
        "ambush",
        among=fighting,
        waits=lambda t, character: is_ambusher(t.local(Fight), character) and not is_over(t),
        prompt=_words,
    ),
    close_ambush,
    when=lambda t: t.local(Fight).ambush is not None,
)
