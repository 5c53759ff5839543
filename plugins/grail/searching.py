"""範囲探索, 探索追跡 and shaking it off."""

from teban.core import GM, Text, Window
from teban.core.contest import Contest
from teban.plugins.grail import fog
from teban.plugins.grail.checks import roll
from teban.plugins.grail.factions import faction_of, factions_of, members, named, pick
from teban.plugins.grail.reports import deliver, note
from teban.plugins.grail.sheets import Character, Order
from teban.plugins.grail.war import Faction, Lead, Table, Trail, View

MARGIN_PER_TURN = 3


def shake(t: Table, me: Character, order: Order) -> None:
    """One roll against each tracker's stored result. The quarry hears only whether any is left."""
    mine, result = faction_of(t, me), roll(t, me, "conceal", order.roll)
    note(t, mine, result.working)
    for tracker in fog.trackers(t, mine):
        if result.total > tracker.trails[mine.id].result:
            del tracker.trails[mine.id]
            note(t, tracker, "search.lost", faction=mine.name)
    mine.feels_tracked = bool(fog.trackers(t, mine))
    note(t, mine, "search.still_tracked" if mine.feels_tracked else "search.shaken_off")


def _margin(t: Table, searcher: Character, total: int, quarry: list[Character]) -> int:
    """The best hider is rolled for, and only the GM sees it. Those without 気配遮断 oppose with 0."""
    hider = max([each for each in quarry if each.hides], key=lambda each: each.base("conceal"), default=None)
    if hider is None:
        return total
    result = roll(t, hider, "conceal")
    t.tell(GM, result.working)
    return int(Contest.between(searcher, total, hider, result.total).margin)


def search(t: Table, searchers: list[Character]) -> None:
    results = [(each, each.order, roll(t, each, "search", each.order.roll)) for each in searchers if each.order]
    for searcher, order, result in results:
        mine = faction_of(t, searcher)
        note(t, mine, result.working)
        found = (_comb if order.kind == "search" else _hunt)(t, searcher, order, result.total)
        # What was found is only good for this turn, so it cannot wait for the next report.
        if found:
            deliver(t, mine)


def _hunt(t: Table, searcher: Character, order: Order, total: int) -> bool:
    quarry = [character for character in t.actors if character.side == order.faction and character.leaves_a_trail]
    margin = _margin(t, searcher, total, quarry) if quarry else 0
    if margin > 0:
        _follow(t, Lead(searcher.id, quarry[0].side, margin, total))
    else:
        note(t, faction_of(t, searcher), "search.no_trace", faction=order.what)
    return margin > 0


def _comb(t: Table, searcher: Character, order: Order, total: int) -> bool:
    mine, found = faction_of(t, searcher), list[Character]()
    there = fog.strangers_at(t, mine, order.place)
    for faction in factions_of(t, there):
        group = [character for character in there if character.side == faction.id]
        if not any(character.hides for character in group):
            found += group
        elif (margin := _margin(t, searcher, total, group)) > 0:
            found += group
            if searcher.sees_afar:
                t.state.leads.append(Lead(searcher.id, faction.id, margin, total))
    if not found:
        note(t, mine, "search.nobody", place=order.place)
        return False
    mine.watched.append(order.place or "")
    fog.see(t, mine, found)
    fog.report(t, mine, found, "search.found")
    return True


def _through(t: Table, lead: Lead) -> int:
    return t.round + lead.margin // MARGIN_PER_TURN


def _follow(t: Table, lead: Lead) -> None:
    mine, quarry = faction_of(t, t.actor(lead.searcher)), t.state.factions[lead.faction]
    trails = [Trail(_through(t, lead), lead.result), mine.trails.get(quarry.id, Trail(0, 0))]
    lay_trail(t, mine, quarry, max(trails, key=lambda each: (each.through, each.result)))


def lay_trail(t: Table, tracker: Faction, quarry: Faction, trail: Trail) -> None:
    tracker.trails[quarry.id] = trail
    note(t, tracker, "search.tracking", faction=quarry.name, turn=trail.through)
    followed = [member for member in members(t, quarry) if member.leaves_a_trail]
    fog.see(t, tracker, followed)
    fog.report(t, tracker, followed, "fog.followed")


def leads_of(t: Table, searcher: Character) -> dict[Faction, Lead]:
    leads = t.state.leads if searcher.can_act() else []
    return {t.state.factions[lead.faction]: lead for lead in leads if lead.searcher == searcher.id}


def _choosing(t: Table) -> list[Character]:
    searchers = [lead.searcher for lead in t.state.leads if not lead.passed]
    return [character for character in t.actors if character.id in searchers]


def follow_lead(t: Table, searchers: list[Character], typed: str) -> None:
    me = next((each for each in searchers if named(t, typed, list(leads_of(t, each)))), searchers[0])
    leads = leads_of(t, me)
    _follow(t, leads[pick(t, typed, list(leads), "search.not_beaten")])
    t.state.leads = [lead for lead in t.state.leads if lead.searcher != me.id]
    deliver(t, faction_of(t, me))


def _words(t: Table, view: View, waiting: list[Character]) -> Text:
    choices = [
        Text("search.choice", faction=faction.name, turn=_through(t, lead))
        for searcher in waiting
        for faction, lead in sorted(leads_of(t, searcher).items(), key=lambda item: item[0].name)
    ]
    return Text("search.prompt", names=[searcher.name for searcher in waiting], choices=choices)


LEADS = Window("leads", among=_choosing, sealed=True, prompt=_words)
