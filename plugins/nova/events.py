"""Hidden events: researching where they are, triggering one, and the hint for clearing it."""

from typing import Any

from teban.core import GM, Locals, Procedure, Refusal, Rest, Text, View, Window, fold
from teban.plugins.nova.cast import Cast, Event, Spot, Table, deck, rules, team_of
from teban.plugins.nova.checks import attempt, new_check, outcome
from teban.plugins.nova.plays import Bonus, Play, is_known, require_play
from teban.plugins.nova.records import Check
from teban.plugins.nova.skills import BRACKETS, is_typo
from teban.plugins.nova.turn import EVENT, TURNS, can_still_act, has_major, major_action, require_stage, spend

_UNKNOWN_TARGET = 20


class Happening(Locals):
    cast: int
    place: str
    #: The RL closed it, so the cast has not asked to end its turn.
    skipped: bool = False


def _events(t: Table) -> list[tuple[Spot, Event]]:
    """Those still to be cleared, in the RL's order."""
    placed = [(place, place.event) for place in t.map.places if place.event and not place.cleared]
    return sorted(placed, key=lambda pair: pair[1].number)


def _known_as(t: Table, typed: str) -> str:
    """The name of a group that is known, or else ""."""
    return next((group for group in t.state.known_groups if fold(group) == fold(typed)), "")


@rules.command("リサーチ", "調査", during=(*TURNS, EVENT), example="!research Heist SK", offered=has_major)
def research(t: Table, me: Cast, lead: Rest, *, bonus: Bonus = 0) -> None:
    """Look for events: the tens digit in places for a known group, or one place on 20 for an unknown one."""
    group, play = _read_lead(t, me, lead)
    check = new_check("research", me, play, action=major_action(t), bonus=bonus)
    check.subject = group
    attempt(t, me, check, "major")


def _read_lead(t: Table, me: Cast, typed: str) -> tuple[str, Play]:
    """The group comes first, and any skills after it. Groups that are still unknown play no part in reading it."""
    words = typed.split()
    for count in range(len(words) - 1, 0, -1):
        if group := _known_as(t, " ".join(words[:count]).strip(BRACKETS)):
            return group, require_play(me, *words[count:])
    play = require_play(me, typed)
    if play.skills and not is_known(me, play.skills[0]):
        if meant := next((group for group in t.state.known_groups if is_typo(play.skills[0], group)), None):
            raise Refusal("research.typo", text=play.skills[0], group=meant)
        return play.skills[0], play._replace(skills=play.skills[1:])
    return "", play


@outcome("research")
def find_events(t: Table, me: Cast, check: Check) -> None:
    sources, group = [cast for cast in t.actors if cast.confides_in(me)], fold(check.subject)
    unseen = [
        (place, event)
        for place, event in _events(t)
        if event.triggered_by is None and not any(cast.id in event.found_by for cast in sources)
    ]
    if known := _known_as(t, group):
        count, leads = check.total // 10, [pair for pair in unseen if fold(pair[0].group) == group]
    else:
        # A name that no group has finds a place all the same, so that guessing at names tells nothing.
        count, leads = int(check.total >= _UNKNOWN_TARGET), [pair for pair in unseen if not _known_as(t, pair[0].group)]
        leads.sort(key=lambda pair: bool(group) and fold(pair[0].group) != group)
    found = leads[: max(0, count - check.found)]
    check.found += len(found)
    for _, event in found:
        event.found_by.append(me.id)
    subject = Text("research.known", group=check.subject) if known else Text("research.unknown")
    key = "research.finds" if found else "research.nothing_new" if count else "research.too_low"
    places, needed = [place.name for place, _ in found], 10 if known else _UNKNOWN_TARGET
    t.tell([GM, team_of(t, me)], key, name=me.name, subject=subject, places=places, needed=needed)
    t.say("research.private", who=me)
    t.revealed = True


@rules.command("イベント", during=TURNS, example="!event", offered=can_still_act)
def event(t: Table, me: Cast) -> None:
    """Stop here for this turn, and trigger the event if there is one. Either way, my movement and actions are over."""
    require_stage(t, me, "backstage.no_event")
    if me.at is None:
        raise Refusal("move.nowhere", name=me.name)
    if me.hidden:
        raise Refusal("event.hidden", name=me.name)
    # Looking costs the same and cannot be undone whether or not anything is there, or it would be a free probe.
    for action in t.left(me):
        spend(t, me, action)
    me.turn.stopped = me.turn.begun = t.revealed = True
    place = t.map.place(me.at)
    if place.event is None or place.cleared:
        t.say("event.nothing", who=me, place=place.name)
        return
    place.event.triggered_by = me.id
    t.say("event.begins", who=me, place=place.name, event=place.event.name)
    if place.group:
        t.state.known_groups += [] if _known_as(t, place.group) else [place.group]
        t.say("event.group", who=me, group=place.group)
    deck.refill(t, me)
    deck.refill(t, None)
    t.begin(HAPPENING, Happening(me.id, place.name))


def _is_present(t: Table, cast: Cast) -> bool:
    name = t.local(Happening).place
    return not t.map.place(name).cleared and not cast.backstage and (cast.at == name or cast.npc or _leads(t, cast))


def _leads(t: Table, cast: Cast) -> bool:
    return cast.id == t.local(Happening).cast


def _voice(t: Table, cast: Cast) -> int | None:
    """The RL's `!done`, which is said for every guest, closes the event as its leader's does."""
    return None if cast.turn.stopped or cast.owner is None else cast.id


def _skip(t: Table, cast: Cast) -> None:
    t.local(Happening).skipped = True


@rules.on_early_done
def close_for_the_rl(t: Table, own: list[Cast]) -> bool:
    """The RL's `!done` ends an event even with no guest to say it for."""
    if closes := t.is_gm and t.acting_as is None and t.during(EVENT):
        t.skip()
    return closes


def end_turn_if_done(t: Table) -> None:
    """The event is the last thing in a turn, so the cast's one `!done` ends both."""
    happening = t.local(Happening)
    me, place = t.actor(happening.cast), t.map.place(happening.place)
    if place.cleared:
        return
    if place.event:
        t.say("event.left_open", event=place.event.name, place=place.name)
    if not happening.skipped and (t.acting_as is me or me.owner in (None, t.user)):
        t.leave(HAPPENING.name)
        t.finish(me)


HAPPENING = rules.procedure(
    Procedure(
        "happening",
        Window(EVENT, who=_is_present, waits=_leads, named_hold=True, group=_voice, default=_skip),
        end_turn_if_done,
        locals=Happening,
    )
)


@rules.command("クリア", "cleared", gm=True, example="!clear")
def clear(t: Table, place: Spot | None = None) -> None:
    """Mark a triggered event as cleared, which sends its hint to the team that triggered it."""
    running = [happening.place for happening in t.locals(Happening)]
    triggered = [spot for spot, event in _events(t) if event.triggered_by is not None]
    meant = [spot for spot in triggered if spot.name in ([place.name] if place else running or [spot.name])]
    if len(meant) != 1:
        raise Refusal("event.clear_which" if meant else "event.none_to_clear", places=[spot.name for spot in meant])
    meant[0].cleared = True
    follow_edits(t, meant[0], "cleared", False)


@rules.on_place_change
def follow_edits(t: Table, place: Spot, field: str, old: Any) -> None:
    if field == "event" and old is not None:
        place.cleared = False
    by = next((cast for cast in t.actors if place.event and cast.id == place.event.triggered_by), None)
    if by is None or not place.cleared or getattr(place, field, old) == old:
        return
    if field == "cleared":
        t.say("event.cleared", who=by, event=str(place.event))
    if field in ("cleared", "hint"):
        _give_hint(t, by, place)


def _give_hint(t: Table, me: Cast, place: Spot) -> None:
    """With no hint written, the RL is shown what one could point to: the events of that flag, or else that group."""
    if place.hint:
        me.hints.append(place.hint)
        t.tell([GM, team_of(t, me)], "event.hint", name=me.name, hint=place.hint)
        return
    tie = "flag" if place.flag else "group"
    related = [spot.name for spot, _ in _events(t) if fold(getattr(spot, tie)) == fold(getattr(place, tie)) != ""]
    if related:
        t.tell(GM, "event.no_hint", place=place.name, related=related)


def _confidants(t: Table, view: View[Cast]) -> list[Cast]:
    """The casts whose research and hints a viewer shares."""
    own = view.own
    return [cast for cast in t.actors if any(map(cast.confides_in, own))]


@rules.place_notes
def known_event(t: Table, view: View[Cast], place: Spot) -> list[Text]:
    if place.event is None or view.gm:
        return []
    if place.event.triggered_by is not None:
        return [Text("event.note_cleared" if place.cleared else "event.note_open", event=place.event.name)]
    return [Text("event.note_found")] * any(cast.id in place.event.found_by for cast in _confidants(t, view))


@rules.status
def leads(t: Table, view: View[Cast]) -> list[Text]:
    casts = _confidants(t, view)
    found = [
        place.name
        for place, event in _events(t)
        if event.triggered_by is None and any(cast.id in event.found_by for cast in casts)
    ]
    lines = [Text("event.known_groups", groups=t.state.known_groups)] if t.state.known_groups else []
    lines += [Text("event.found", places=found)] if found else []
    return lines + [Text("event.hint", name=cast.name, hint=hint) for cast in casts for hint in cast.hints]
