"""Every command of every plugin, typed by each kind of outsider: who may use it, and what it shows."""

import msgspec
import pytest

from teban.core.messages import Member, Message
from teban.core.script import ROOM
from teban.core.testing import TestTable
from teban.core.testing.table import shared_host

RULESETS = sorted(shared_host().rulesets)
SECRETS = ("Skulker", "7391", "Whispered")
OTHER_ROOM = "terminal/other"
#: What anyone in the room may do to the game: bring a character of their own.
OPEN_TO_MEMBERS = {"join", "claim", "import", "i"}
ARGUMENTS = ["", "Mine", "Mine hp=1", "Mine hp", "Mine moderator", "Skulke", "yes", "off yes", "take", "export", "room"]


def game(ruleset):
    table = TestTable()
    table.play(f"""
        gm: !ruleset {ruleset}
        gm: !demo
        ann: !join Mine hp=9
        gone: !join Theirs hp=9
        gm (dm): !npc Skulker hidden=yes hp=7391
        gm: !start
        gm (dm): S1d6 Whispered
        gm (dm): !blind 1d6 Whispered
    """)
    rooms = table.engine.rooms
    rooms.leave(ROOM, "terminal/gone")
    rooms.enter(ROOM, Member("terminal/moderator", "moderator", moderator=True))
    rooms.add(OTHER_ROOM, "other")
    rooms.enter(OTHER_ROOM, Member("terminal/neighbour", "neighbour", moderator=True))
    table.engine.handle(Message(sender="terminal/neighbour", room=OTHER_ROOM, text=f"!ruleset {ruleset}"))
    return table


def attempts(table):
    for command in dict.fromkeys(table.peek().rulebook.commands.values()):
        if command.name != "system":  # It would start Node, and its own tests cover who may set it.
            for text in [command.example, *[f"!{command.name} {words}" for words in ARGUMENTS]]:
                yield command, text
                yield command, f"!as Mine {text}"


def standing(table):
    t = table.peek()
    return t.session.stored, t.header, t.gms, t.language, t.session.record.released


def send(table, name, room, text):
    outcome = table.engine.handle(Message(sender=f"terminal/{name}", room=room, text=text))
    assert outcome.fault is None, text
    return outcome.replies


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize(
    ("name", "room"), [("stranger", None), ("gone", None), ("neighbour", None), ("neighbour", OTHER_ROOM)]
)
def test_nobody_outside_the_room_reaches_its_table(ruleset, name, room):
    table = game(ruleset)
    before = standing(table), table.peek().session.record.entries
    for _, text in attempts(table):
        for reply in send(table, name, room, text):
            assert reply.to in (f"terminal/{name}", OTHER_ROOM), text
            assert not [word for word in (*SECRETS, "Theirs") if word in reply.text], text
            assert all(part.file.log.table_id != table.table_id for part in reply.parts if part.file and part.file.log)
    assert (standing(table), table.peek().session.record.entries) == before


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("room", [ROOM, None])
def test_an_unseated_moderator_changes_nothing_and_sees_no_secret(ruleset, room):
    table = game(ruleset)
    before = standing(table)
    for command, text in attempts(table):
        for reply in send(table, "moderator", room, text):
            if reply.to != "terminal/gm":
                assert not [word for word in SECRETS if word in reply.text], text
                assert not any(part.file.log.gm for part in reply.parts if part.file and part.file.log)
        if standing(table) != before:
            assert command.name in OPEN_TO_MEMBERS, text
            table.play("gm: !undo")
            assert standing(table) == before, text


@pytest.mark.parametrize("ruleset", RULESETS)
def test_the_gm_gives_nothing_away_by_asking_in_the_room(ruleset):
    table = game(ruleset)
    for text in ["status", "status Skulke", "now", "map", "log", "option", "help", "get Skulke hp", "undo", "redo"]:
        assert not [word for word in SECRETS if word in table(f"gm: !{text}").room], text


#: What a player tries on a character or a place that is not theirs.
TRESPASSES = ["{}", "{} hp", "{} hp=1", "{} Mine", "{} ann", "{} Secretive", "{} Secretive hp=-1", "{} Marked rounds=0"]
TRACKER_FORMS = ["opt {} -p 1", "opt {} -h", "hp {} set 1", "hp {} max", "thp {} 5", "re {}", "remove {}", "note {} x"]


def sheets(table, ids):
    return [msgspec.json.encode(actor) for actor in table.peek().actors if actor.id in ids]


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("name", ["ann", "deputy"])
def test_a_player_and_a_former_gm_reach_no_other_sheet(ruleset, name):
    table = game(ruleset)
    table.play("""
        gm: !gm add deputy
        deputy (dm): !npc Brute hp=7391
        deputy (dm): !skill Brute Whispered
        deputy (dm): !effect Brute Marked
        deputy (dm): !effect Theirs Marked
        gm: !gm remove deputy
    """)
    others = ("Theirs", "Brute", "Skulker")
    ids = [actor.id for actor in table.peek().actors if actor.name in others]
    before, commands = sheets(table, ids), dict.fromkeys(table.peek().rulebook.commands.values())
    forms = [f"{command.name} {words}" for command in commands if command.name != "system" for words in TRESPASSES]
    forms += [f"as {{}} {command.example}" for command in commands] + [f"i {form}" for form in TRACKER_FORMS]
    for text in ["!undo", "!log 50", *[f"!{form}".replace("{}", other) for form in forms for other in others[:2]]]:
        head = table.peek().session.record.head
        for reply in send(table, name, None, text):
            # The log keeps what was once said to someone, and the deputy typed these secrets.
            if reply.to != "terminal/gm" and (name, text) != ("deputy", "!log 50"):
                assert not [word for word in SECRETS if word in reply.text], text
        if table.peek().session.record.head != head:
            is_plain_effect = text.startswith("!effect") and "=" not in text and name == "ann"
            assert is_plain_effect or sheets(table, ids) == before, text
            table.play("gm: !undo")


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_gm_who_has_left_is_sent_nothing_and_reaches_nothing(ruleset):
    table = game(ruleset)
    table.play("gm: !gm add deputy")
    table.engine.rooms.leave(ROOM, "terminal/deputy")
    before = standing(table)
    for text in ["!status", "!log", "!map", "!get Skulker hp", "!undo", "!next", "!table 1", "!gm", "!reveal"]:
        assert not [word for reply in send(table, "deputy", None, text) for word in SECRETS if word in reply.text]
    assert standing(table) == before
    assert {reply.to for reply in send(table, "gm", None, "!set Skulker hp=5")} == {"terminal/gm"}


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_vacant_seat_shows_a_moderator_nothing_until_they_take_it_in_the_open(ruleset):
    table = game(ruleset)
    table.play("gm: !gm remove gm")
    for text in ["!status", "!log", "!map", "!now", "!option", "!get Skulke hp", "!undo", "!reveal", "!pin", "!tables"]:
        assert not [word for reply in send(table, "moderator", None, text) for word in SECRETS if word in reply.text]
    assert ROOM in [reply.to for reply in send(table, "moderator", None, "!gm")]


def test_a_former_gm_cannot_undo_what_they_did_in_the_seat():
    table = game("laurentia")
    table.play("gm: !gm add deputy\ndeputy (dm): !set Skulker hp=1\ngm: !gm remove deputy")
    assert table("deputy: !undo").refused
    assert table("gm (dm): !get Skulker hp").to("gm") == "1"


def test_an_effect_put_on_another_in_private_says_whose_doing_it_is():
    table = game("laurentia")
    assert "Theirs is under Cursed. (From ann.)" in table.play("ann (dm): !effect Theirs Cursed").room
    assert "From" not in table.play("ann: !effect Theirs Slow\nann (dm): !effect Mine Slow\ngm (dm): !effect Mine Fast")


@pytest.mark.parametrize("text", ["join Spy group=Pack", "i add 0 Spy -group Pack", "i join Spy -group pack"])
def test_a_player_cannot_slip_into_a_group_of_npcs_and_so_move_it(text):
    table = game("initiative")
    heard = table(f"ann: !{text}")
    assert heard.refused and "only the GM" in heard.room
    table.play("ann: !join Pet group=Ours\nann: !join Cub group=Ours\ngm: !npc Guide group=Ours")
