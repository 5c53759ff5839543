"""The scene: the stage choice, two processes, on-stage turns, backstage turns, and two more processes."""

from functools import partial
from typing import Any

from teban.core import GM, Refusal, Repeat, Text, Turns, View, Window, quoted
from teban.plugins.nova.cast import Cast, Table, deck, rules
from teban.plugins.nova.records import Turn
from teban.plugins.nova.turn import BACKSTAGE, CHOICE, ON_STAGE, TURNS, squares_left


def by_turn(t: Table, cast: Cast) -> tuple[object, ...]:
    """The RL's list, then higher アクションランク, then order of joining."""
    return cast.listed is None, cast.listed, -cast.ar, cast.id


def takes_part(t: Table, cast: Cast) -> bool:
    """A guest holds nobody up unless it has a player, is on the RL's list, or has been given a side in this scene.

    At a table of guests alone, they all take part.
    """
    is_active = not cast.npc or cast.owner is not None or cast.listed is not None or cast.chosen
    return is_active or all(other.npc and other.owner is None for other in t.actors)


def _explain_guests(t: Table, casts: list[Cast]) -> None:
    if idle := [cast.name for cast in casts if not takes_part(t, cast) and not cast.hidden]:
        t.tell(GM, "scene.idle_guests", names=idle, name=quoted(idle[0]))


@rules.on_add
def explain_first_guest(t: Table, cast: Cast) -> None:
    if t.started and not any(other.npc and not other.hidden for other in t.actors if other is not cast):
        _explain_guests(t, [cast])


def open_scene(t: Table) -> None:
    deck.deal(t)
    if t.round == 1:
        _explain_guests(t, t.actors)
    for cast in t.actors:
        cast.returning, cast.chosen, cast.support = cast.backstage, False, 0


def default_to_stage(t: Table) -> None:
    if (me := t.current) and me in t.actors and not me.chosen:
        _take_side(t, me, backstage=False)


def open_turn(t: Table) -> None:
    """Everyone starts afresh, since the RL may act for a hidden guest in anyone's turn."""
    for cast in t.actors:
        cast.turn = Turn(route=[cast.at] if cast.at else [])


def close_turn(t: Table) -> None:
    if (me := t.current) and me in t.actors:
        me.turn = Turn()
        deck.refill(t, me)


def close_scene(t: Table) -> None:
    """The RL has no turn to refill at, so the end of the scene serves."""
    deck.refill(t, None)


def _process(timing: str) -> Window:
    return Window(timing, timing=timing)


def _squares(t: Table, cast: Cast) -> list[Text]:
    left = squares_left(t, cast)
    return [Text("squares.left", count=left)] if left else []


rules.flow = Repeat(
    "scene",
    open_scene,
    Turns(CHOICE, who=lambda t, cast: not cast.chosen and takes_part(t, cast), order=by_turn, end=default_to_stage),
    _process("setup"),
    _process("initiative"),
    Turns(
        ON_STAGE,
        who=lambda t, cast: not cast.backstage and takes_part(t, cast),
        order=by_turn,
        budget=lambda t, cast: {"minor": cast.minors, "major": 1},
        notes=_squares,
        start=open_turn,
        end=close_turn,
    ),
    Turns(
        BACKSTAGE,
        who=lambda t, cast: cast.backstage and takes_part(t, cast),
        order=by_turn,
        budget={"check": 1},
        start=open_turn,
        end=close_turn,
    ),
    _process("check"),
    _process("cleanup"),
    close_scene,
)


def _take_side(t: Table, me: Cast, *, backstage: bool) -> None:
    me.backstage, me.chosen = backstage, True
    if backstage:
        t.say("scene.backstage", who=me)
    elif me.at is None:
        t.say("scene.nowhere", who=me)
    else:
        t.say("scene.returns" if me.returning else "scene.stage", who=me, place=me.at)


def _is_choosing(t: Table, me: Cast) -> bool:
    return t.during(CHOICE) and me is t.current


def _follow_order(t: Table) -> None:
    """Someone who now comes earlier goes first, unless the one who is up has begun."""
    up = t.current
    is_fresh = up is not None and (t.during(CHOICE) or (t.during(*TURNS) and not up.turn.begun))
    if is_fresh and up in (coming := t.turn_order(t.room)) and min(coming, key=partial(by_turn, t)) is not up:
        t.choose_again()


def _next_guest(t: Table) -> Cast | None:
    """Whom the RL means once every cast has chosen."""
    return min([guest for guest in t.room.actors if not takes_part(t, guest)], key=partial(by_turn, t), default=None)


def _choose(t: Table, *, backstage: bool) -> None:
    if t.wait is None:
        raise Refusal("scene.not_started")
    up = t.current if t.during(CHOICE) else None
    me = t.acting_as or up or _next_guest(t)
    if me is not None and me is up and t.controls(me):
        _take_side(t, me, backstage=backstage)
        t.finish(me)
    elif me is not None and me.npc and t.is_gm:
        _take_side(t, me, backstage=backstage)
        _follow_order(t)
    else:
        own = t.own
        has_chosen = bool(own) and all(cast.chosen for cast in own)
        raise Refusal("scene.in_order" if up and not has_chosen else "scene.holds", prompt=t.wait.prompt(t.view))


@rules.command("表舞台", "onstage", example="!stage", offered=_is_choosing)
def stage(t: Table) -> None:
    """Spend this scene on stage. The RL gives a guest a turn in it with !as GUEST stage."""
    _choose(t, backstage=False)


@rules.command("舞台裏", "裏舞台", "裏", "非登場", example="!backstage", offered=_is_choosing)
def backstage(t: Table) -> None:
    """Spend this scene backstage: off the map, out of reach of all but social attacks, with one check."""
    _choose(t, backstage=True)


def _order_in(t: Table, view: View[Cast]) -> list[str]:
    casts = [cast.name for cast in sorted(view.actors, key=partial(by_turn, t)) if takes_part(t, cast)]
    return casts or [t.render(Text("value.none"))]


@rules.command("行動順", "順番", example="!order Rei Jin Mio")
def order(t: Table, *names: str) -> None:
    """Show the turn order. The RL sets it by listing names, and a guest on the list takes turns."""
    if not names:
        t.reply("scene.order", names=_order_in(t, t.view))
        return
    if not t.is_gm:
        raise Refusal("scene.order_is_rls")
    typed = [name for word in names for name in word.replace("、", ",").split(",") if name]
    listed, before = [t.view.find(name) for name in typed], _order_in(t, t.room)
    for cast in t.actors:
        cast.listed = listed.index(cast) + 1 if cast in listed else None
    _follow_order(t)
    # To repeat the same order to the room would show that someone hidden had been given a place in it.
    if not t.private or _order_in(t, t.room) != before:
        t.say("scene.order", names=_order_in(t, t.room))
    if t.private:
        t.reply("scene.order", names=_order_in(t, t.view))


@rules.on_change
def follow_the_rl(t: Table, cast: Cast, field: str, old: Any) -> None:
    """Where the RL puts a cast counts as part of its route."""
    if field == "at" and cast.at:
        turn = cast.turn
        turn.route = [*turn.route, cast.at] if turn.walked else [cast.at]


@rules.actor_notes
def pending_support(t: Table, view: View[Cast], cast: Cast) -> list[Text]:
    return [Text("support.note", amount=f"{cast.support:+}")] if cast.support else []


@rules.on_end
def close_act(t: Table) -> None:
    for cast in t.actors:
        cast.backstage, cast.support, cast.miracles, cast.turn = False, 0, [], Turn()
