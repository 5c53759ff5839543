"""Beginning a fight, moving through its order, showing it and ending it."""

from teban.core import Refusal, Text, View, as_integer, overview
from teban.plugins.initiative.arguments import Arguments, action, find
from teban.plugins.initiative.combatant import Combatant, Table, rules
from teban.plugins.initiative.order import roll_again, stand_down, turns


def _settings(t: Table, arguments: Arguments) -> None:
    t.state.title = (arguments.value("name") or t.state.title)[:100]
    t.state.dynamic ^= arguments.switch("dyn")
    # Avrae's other switches ask for what always holds here: the next is named, and the fallen are kept.
    for switch in ("turnnotif", "deathdelete", "norecord"):
        arguments.switch(switch)


@action("begin", "start", gm=True)
def begin(t: Table, arguments: Arguments) -> None:
    if t.started or t.state.gathering:
        raise Refusal("tracker.begun")
    t.state.gathering = True
    _settings(t, arguments)
    t.say("tracker.gather")


@action("meta", "metaset", gm=True)
def meta(t: Table, arguments: Arguments) -> None:
    _settings(t, arguments)
    t.say("tracker.dynamic" if t.state.dynamic else "tracker.fixed")


def _advance(t: Table) -> None:
    if t.started:
        t.skip()
    elif any(map(Combatant.can_act, t.view.actors)):
        t.start()
    else:
        t.reply("tracker.empty")


@action("next", "n")
def next_turn(t: Table, arguments: Arguments) -> None:
    wait = t.wait
    mine = [combatant for combatant in wait.actors if combatant.owner == t.user] if wait else []
    if t.is_gm or (t.state.gathering and not t.started):
        _advance(t)
    elif mine:
        for combatant in mine:
            t.finish(combatant)
    elif wait is None:
        raise Refusal("tracker.not_begun")
    elif not any(map(Combatant.can_act, t.view.actors)):
        t.reply("tracker.empty")
    else:
        raise Refusal("tracker.not_your_turn", prompt=wait.prompt(t.view))


@rules.command(name="next", gm=True, example="!next")
def skip(t: Table) -> None:
    """Pass the turn on, whoever holds it."""
    if not (t.started or t.state.gathering or not t.actors):
        raise Refusal("tracker.not_begun")
    _advance(t)


def _in_order(t: Table) -> list[Combatant]:
    """Those whom the sender sees taking turns."""
    if t.current is None:
        raise Refusal("tracker.empty" if t.started else "tracker.not_begun")
    able = [combatant for combatant in t.view.actors if combatant.can_act() and not combatant.lurks]
    return sorted(able, key=lambda combatant: combatant.rank)


def _go_to(t: Table, combatant: Combatant | None) -> None:
    for each in t.actors:
        each.missed = False
    turns.go_to(t, combatant)
    if combatant is not None:
        group = [other for other in t.room.actors if other.rank == combatant.rank and other.can_act()]
        t.say("tracker.moved", who=group or combatant)


@action("prev", "previous", "rewind", gm=True)
def previous(t: Table, arguments: Arguments) -> None:
    earlier = [combatant for combatant in _in_order(t) if t.current and combatant.rank < t.current.rank]
    if not earlier:
        raise Refusal("tracker.top")
    _go_to(t, earlier[-1])


@action("move", "goto", gm=True)
def move(t: Table, arguments: Arguments) -> None:
    able, typed = _in_order(t), arguments.rest()
    if not typed:
        raise arguments.misuse("tracker.missing")
    count = None if t.view.named(typed) else as_integer(typed)
    meant = find(t, typed) if count is None else [combatant for combatant in able if combatant.init <= count]
    first = next((combatant for combatant in able if combatant in meant), None)
    if first is None:
        raise Refusal("tracker.no_turn_there", text=typed)
    _go_to(t, first)


@action("skipround", "round", gm=True)
def skip_round(t: Table, arguments: Arguments) -> None:
    arguments.first(lambda word: as_integer(word) == 1)
    _in_order(t)
    _go_to(t, None)


@action("reroll", "shuffle", gm=True)
def reroll(t: Table, arguments: Arguments) -> None:
    if not any(combatant.dice for combatant in t.view.actors):
        raise Refusal("tracker.no_dice")
    if t.current is not None:
        _go_to(t, None)
    if t.current is None and not (t.started and t.state.dynamic):
        roll_again(t)


@rules.status
def title(t: Table, view: View) -> list[Text]:
    lines = [Text("tracker.title", title=t.state.title)] if t.state.title else []
    return [*lines, Text("tracker.gathering")] if t.state.gathering else lines


def _in_private(t: Table, arguments: Arguments) -> None:
    t.private |= arguments.switch("private")


@action("list", "summary")
def list_order(t: Table, arguments: Arguments) -> None:
    _in_private(t, arguments)
    for line in overview(t, t.view, lambda combatant: combatant.state != "out"):
        t.reply(line)


@action("status")
def status(t: Table, arguments: Arguments) -> None:
    _in_private(t, arguments)
    shown = arguments.targets() if arguments else t.view.current
    for combatant in shown:
        t.do("status", combatant)
    if not shown:
        t.do("status", None)


def _finish(t: Table) -> None:
    if t.started:
        t.end()
    elif t.state.gathering:
        stand_down(t)
        t.say("play.ended")
    else:
        raise Refusal("tracker.not_begun")


@rules.command(name="end", gm=True, example="!end")
def end(t: Table) -> None:
    """Finish play. The characters and the map stay."""
    _finish(t)


@action("end", gm=True)
def end_and_clear(t: Table, arguments: Arguments) -> None:
    arguments.switch("force", "yes")
    _finish(t)
    leaving = [combatant for combatant in t.actors if combatant.came_by == "add" and not combatant.hidden]
    for combatant in leaving:
        t.remove(combatant)
    if leaving:
        t.say("tracker.cleared", names=[combatant.name for combatant in leaving])
