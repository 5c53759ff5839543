"""Rounds and turns: who is up and who is next, groups, and delaying."""

from teban.core import GM, Refusal, Repeat, Text, Turns, View, as_integer, fold
from teban.plugins.initiative.arguments import find
from teban.plugins.initiative.combatant import Combatant, Rank, Table, rules

_AFTER_EVERYONE: Rank = (True, 0, 0, 0, 0)
#: Sorts after any tiebreak, so that a delay to 12 comes after all who rolled 12.
_LAST_OF_A_COUNT = 10**15


def _side(combatant: Combatant) -> object:
    return combatant.group and (fold(combatant.group), combatant.delayed_to)


def _together(first: Combatant, among: list[Combatant]) -> list[Combatant]:
    return [other for other in among if other is first or (first.group and _side(other) == _side(first))]


def mates(t: Table, combatant: Combatant) -> list[Combatant]:
    return [other for other in t.actors if combatant.group and fold(other.group or "") == fold(combatant.group)]


def new_round(t: Table) -> None:
    for combatant in t.actors:
        combatant.missed, combatant.delayed_to = False, None


def roll_again(t: Table) -> None:
    """Roll for everyone whose initiative came from dice. A group rolls once."""
    rolled: set[Combatant] = set()
    for combatant in sorted(t.actors, key=lambda each: each.hidden):
        if combatant.dice and combatant.state not in ("dead", "out") and combatant not in rolled:
            rolled.update(mates(t, combatant))
            total = t.roll(combatant.dice, by=combatant, label=Text("field.init"))
            set_with_group(t, combatant, total)


def roll_if_dynamic(t: Table) -> None:
    if t.state.dynamic and t.round > 1:
        roll_again(t)


def pass_those_ahead(t: Table) -> None:
    """Someone who gets up after their place has gone by waits for the next round."""
    if current := t.current:
        rank = current.rank
        for combatant in t.actors:
            combatant.missed |= combatant.rank < rank


def _up_next(t: Table, view: View[Combatant]) -> Text | None:
    current = view.current
    coming = [combatant for combatant in t.turn_order(view) if combatant not in current]
    key = "order.next"
    if not coming and not t.state.dynamic:
        key = "order.next_round"
        coming = sorted(filter(Combatant.can_act, view.actors), key=lambda each: each.usual_rank)
    if not coming:
        return None
    return Text(key, names=[combatant.name for combatant in _together(coming[0], coming)])


turns = Turns(
    "main",
    order=lambda t, combatant: combatant.rank,
    who=lambda t, combatant: not combatant.missed,
    group=lambda t, combatant: _side(combatant),
    start=pass_those_ahead,
    remark=_up_next,
)
rules.flow = Repeat("round", roll_if_dynamic, turns, new_round)
rules.status_order = lambda t, combatant: combatant.rank


@rules.on_end
def stand_down(t: Table) -> None:
    new_round(t)
    t.state.gathering, t.state.dynamic, t.state.title = False, False, ""


@rules.after
def stop_gathering(t: Table) -> None:
    t.state.gathering &= not t.started


def _follow(member: Combatant, leader: Combatant) -> bool:
    """True if that changed its initiative."""
    moved = member.init != leader.init
    member.init, member.tiebreak, member.leader = leader.init, leader.tiebreak, leader.leader or leader.id
    return moved


def _tell_of_followers(t: Table, moved: list[Combatant]) -> None:
    for members in ([each for each in moved if not each.hidden], [each for each in moved if each.hidden]):
        if members:
            words = Text("order.follows", who=members, group=members[0].group, init=members[0].init)
            if t.private and t.is_gm and not t.started:
                t.tell(GM, words)
            else:
                t.say(words)


def set_with_group(t: Table, leader: Combatant, init: int) -> None:
    """The visible never follow the hidden, which would show that someone is there."""
    leader.init = init
    followers = [member for member in mates(t, leader) if member.hidden or not leader.hidden]
    _tell_of_followers(t, [member for member in followers if _follow(member, leader)])


def _join_group(t: Table, member: Combatant) -> None:
    others = [other for other in mates(t, member) if other is not member and (member.hidden or not other.hidden)]
    # A member can move the whole group, and reads its tiebreak.
    if any(other.npc and not other.hidden and not t.controls(other) for other in others):
        raise Refusal("order.gms_group", group=member.group)
    # Of several that are added at once, the first leads.
    settled = [other for other in others if other.leader]
    member.leader = member.id
    if settled and _follow(member, min(settled, key=lambda other: other.hidden)):
        _tell_of_followers(t, [member])
    elif not settled:
        set_with_group(t, member, member.init)


@rules.on_add
def take_place(t: Table, combatant: Combatant) -> None:
    if combatant.group:
        _join_group(t, combatant)
    note_arrival(t, combatant)


def note_arrival(t: Table, combatant: Combatant) -> None:
    combatant.missed = t.current is not None and t.current is not combatant and combatant.rank <= t.current.rank


@rules.on_change
def keep_groups_together(t: Table, combatant: Combatant, field: str, old: object) -> None:
    if field == "group" or (field == "hidden" and combatant.group):
        _join_group(t, combatant)
    elif field in ("init", "tiebreak"):
        combatant.delayed_to = None
        set_with_group(t, combatant, combatant.init)


def _behind(t: Table, rank: Rank) -> Rank:
    """The first free spot after a rank. The hidden take none, since the order of two delayers would show it."""
    last, init, tiebreak, leader, _ = rank
    taken = [other.rank[4] for other in t.actors if other.rank[:4] == rank[:4] and not other.hidden]
    return last, init, tiebreak, leader, max(taken, default=0) + 1


def _spot(t: Table, until: str, me: list[Combatant]) -> tuple[Rank, Text]:
    others = [combatant for combatant in t.turn_order(t.view) if combatant not in me]
    if not others:
        raise Refusal("order.nobody_left")
    if not until:
        return _AFTER_EVERYONE, Text("order.delays", who=me)
    count = None if t.view.named(until) else as_integer(until)
    if count is not None:
        if count > me[0].init or me[0].rank[0]:
            raise Refusal("order.count_gone", count=count)
        return (False, -count, _LAST_OF_A_COUNT, 0, 0), Text("order.delays_to", who=me, count=count)
    named = find(t, until)
    coming = [other for other in others if other in named]
    if not coming:
        raise Refusal("order.not_coming", name=named[0].name)
    return coming[-1].rank, Text("order.delays_after", who=me, other=coming)


@rules.command("遅らせる", "ディレイ", during="main", example="!delay Orc1")
def delay(t: Table, me: list[Combatant], until: str = "") -> None:
    """Put my turn off to the end of this round, or until after a name or a count. !act steps in sooner."""
    me = [combatant for combatant in me if t.wait and combatant in t.wait.actors]
    if not me:
        raise Refusal("order.not_up")
    rank, words = _spot(t, until, me)
    spot = _behind(t, rank)
    for combatant in me:
        combatant.delayed_to = spot
    t.say(words)
    t.choose_again()


def _delaying(t: Table, view: View[Combatant]) -> list[Combatant]:
    return [combatant for combatant in t.turn_order(view) if combatant.delayed_to and combatant is not t.current]


@rules.command("割り込み", "割込", example="!act", offered=lambda t, me: me in _delaying(t, t.view))
def act(t: Table, me: list[Combatant]) -> None:
    """Stop delaying, and take my turn as soon as the current one ends."""
    waiting = [combatant for combatant in _delaying(t, t.view) if combatant in me and combatant not in t.view.current]
    if not waiting or t.current is None:
        raise Refusal("order.not_delaying")
    stepping, spot = _together(waiting[0], waiting), _behind(t, t.current.rank)
    for combatant in stepping:
        combatant.delayed_to = spot
    t.say("order.steps_in", who=stepping)


@rules.actor_notes
def mark_delays(t: Table, view: View[Combatant], combatant: Combatant) -> list[Text]:
    return [Text("order.delayed")] if combatant.delayed_to else []
