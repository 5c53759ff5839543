"""Who is the GM, who plays whom, and which table a direct chat is about."""

import re
from typing import Literal

from teban.core.command import Rest
from teban.core.errors import Refusal
from teban.core.messages import Member, local_part
from teban.core.names import suggestion, unquoted
from teban.core.plugin import Extension
from teban.core.state import Actor
from teban.core.table import Table
from teban.core.text import Text
from teban.core.values import as_integer
from teban.grammar.commands import OPENING_QUOTES, fold

extension = Extension("seats")


def seat(t: Table, person: str) -> None:
    t.session.record.gms += (person,)
    t.session.remember_name(person)
    t.say("gm.seated", name=t.name_of(person))


def _unseat(t: Table, person: str) -> None:
    t.session.record.gms = tuple(gm for gm in t.gms if gm != person)
    # Or they could still undo, as their own commands, what they did as the GM.
    t.session.record.locked = t.session.record.head
    t.say("gm.unseated", name=t.name_of(person))


def _member(t: Table, typed: str) -> Member:
    """Display names may hold spaces, quoted or not."""
    return t.session.find_member(unquoted(typed))


@extension.command("マスター", "rl", example="!gm add alice")
def gm(t: Table, action: Literal["add", "remove", "take"] | None = None, user: Rest = "") -> None:
    """Show the GM seat, which a moderator takes if it is vacant; share it; take it back; take it from a GM who left."""
    assert t.user is not None
    names = [t.name_of(gm) for gm in t.gms]
    if action in ("add", "remove"):
        _share(t, action, user)
    elif user:
        raise t.rulebook.commands["gm"].misuse(t, "usage.leftover", text=user)
    elif t.is_gm or (action is None and (t.gms or not t.session.is_moderator)):
        t.reply("gm.current" if t.gms else "gm.vacant", names=names)
    elif not t.session.is_moderator:
        raise Refusal("gm.moderators_only")
    elif any(map(t.session.present, t.gms)):
        raise Refusal("gm.still_here", names=names)
    else:
        for gone in t.gms:
            _unseat(t, gone)
        seat(t, t.user)


def _share(t: Table, action: str, typed: str) -> None:
    if not t.in_charge:
        raise Refusal("act.gm_only" if t.gms else "act.no_gm", command=t.title_of("gm"))
    if not typed:
        raise t.rulebook.commands["gm"].misuse(t, "usage.missing", what=Text("parameter.user"))
    gone = [gm for gm in t.gms if not t.session.present(gm)] if action == "remove" else []
    matches = [gm for gm in gone if fold(typed) in (fold(t.name_of(gm)), fold(local_part(gm)))]
    person = matches[0] if matches else _member(t, typed).user
    if (person in t.gms) == (action == "add"):
        raise Refusal("gm.already" if action == "add" else "gm.not_seated", name=t.name_of(person))
    (seat if action == "add" else _unseat)(t, person)


@extension.command("卓", anywhere=True, example="!table 2")
def table(t: Table, room: Rest = "") -> None:
    """In a direct chat, list my tables or choose the one I mean. In a room, choose that room's."""
    session = t.session
    assert session.message is not None
    assert t.user is not None
    tables = list(session.engine.rooms.tables_of(session.message.sender).items())
    if not tables:
        raise Refusal("table.none")
    if session.direct and not room:
        for number, (table_id, title) in enumerate(tables, 1):
            t.reply("table.row", mark="▶" if table_id == session.table_id else " ", number=number, title=title)
        t.reply("table.how")
        return
    # Titles of other tables are not for this room to hear.
    tables = [row for row in tables if session.direct or row[0] == session.table_id]
    found = _matching(t, tables, room) if room else tables
    if not found and not session.direct:
        raise Refusal("table.not_here")
    if len(found) != 1:
        hint = suggestion(room, [title for _, title in tables])
        raise Refusal("table.several" if found else "table.unknown", text=room, hint=hint)
    session.engine.chosen.set(t.user, str(found[0][0]))
    t.reply("table.chosen", title=found[0][1])


def _matching(t: Table, tables: list[tuple[int, str]], typed: str) -> list[tuple[int, str]]:
    wanted, number = fold(unquoted(typed)), as_integer(typed)
    rooms = t.session.engine.rooms
    exact = [
        (table_id, title)
        for table_id, title in tables
        if wanted in [fold(name) for room in rooms.of_table(table_id) for name in (room.title, local_part(room.id))]
    ]
    if not exact and number is not None and 1 <= number <= len(tables):
        return [tables[number - 1]]
    return exact or [row for row in tables if wanted in fold(row[1])]


def _hand_over(t: Table, character: Actor, person: str | None) -> None:
    old, character.owner = character.owner, person
    if person is not None:
        t.session.remember_name(person)
    t.say("seat.plays", who=character, player=t.player_of(character))
    if old is not None and not t.room.sees(character):
        t.tell(old, "seat.lost", who=character)
    t.rules.on_change.run(t, character, "owner", old)


def _characters(t: Table, typed: str) -> list[Actor]:
    """Names with spaces or commas between them, unless they are part of one."""
    for whole in (typed, typed[1:-1] if typed.startswith(OPENING_QUOTES) else ""):
        if t.view.named(whole):
            return [t.view.find(whole)]
    words = [word for part in re.split(r"[\s,，、]", typed) if (word := unquoted(part))]
    found = []
    while words:
        length = t.view.name_length(words)
        found.append(t.view.find(" ".join(words[:length])))
        del words[:length]
    return list(dict.fromkeys(found))


@extension.command("担当", example="!claim Aria")
def claim(t: Table, name: Rest = "") -> None:
    """Take a player character that nobody plays, or several."""
    wanted = _characters(t, name)
    if not wanted:
        free = [label for actor, label in t.view.labels().items() if not actor.npc and actor.owner is None]
        raise Refusal("seat.which", names=free, first=free[0]) if free else Refusal("seat.none_free")
    for character in wanted:
        if character.npc:
            raise Refusal("seat.npc", name=character.name)
        if character.owner is not None:
            raise Refusal("seat.yours" if character.owner == t.user else "seat.taken", name=character.name)
        t.rules.on_claim.run(t, character)
        _hand_over(t, character, t.user)


@extension.command("割当", "割り当て", gm=True, example="!assign Aria alice")
def assign(t: Table, name: Actor, user: Rest) -> None:
    """Hand a character to someone, or to "none" to take it back."""
    _hand_over(t, name, None if fold(user) in ("none", "なし") else _member(t, user).user)
