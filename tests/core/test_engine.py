"""The engine as a bridge drives it: several rooms, real membership, event ids and a database on disk."""

import gc
import logging
import sqlite3
import weakref

import pytest

from teban.core import Actor, Refusal, Repeat, Ruleset, Table, Text, Turns
from teban.core.engine import Engine
from teban.core.errors import StorageError
from teban.core.host import Host
from teban.core.messages import Member, Message
from teban.core.storage import MIGRATIONS, Database
from teban.core.testing import TestTable


class Hero(Actor):
    hp: int = 10


faulty = Ruleset("faulty", actor=Hero)
faulty.flow = Repeat("round", Turns("main"))


@faulty.command()
def crash(t: Table, me: Hero) -> None:
    me.hp = 0
    t.shelf("kept", int).set("key", 1)
    t.say("half done")
    raise RuntimeError("the treasure is under the oak")


@faulty.command()
def corrupt(t: Table, me: Hero) -> None:
    me.hp = 1.5


@faulty.command()
def botch(t: Table, me: Hero) -> None:
    t.finish(me)
    me.hp = 1.5


@faulty.command()
def confuse(t: Table, me: Hero) -> None:
    me.hp = 0


@faulty.command()
def shelve(t: Table, number: int | None = None) -> None:
    shelf = t.shelf("kept", int)
    shelf.delete("key") if number is None else shelf.set("key", number)
    if shelf.get("key") in (None, 13):
        raise Refusal("Unlucky.")


@faulty.command()
def shelved(t: Table) -> None:
    t.reply("{number}", number=str(t.shelf("kept", int).get("key")))


@faulty.listen
def overhear(t: Table, text: str) -> bool:
    if text == "remember this":
        t.shelf("kept", int).set("key", 5)
    return False


@faulty.command()
def poll(t: Table, me: Hero) -> None:
    t.ask(me, vote, odds={1: 2})


@faulty.question(default="no")
def vote(t: Table, me: Hero, answer: bool, /, *, odds: dict[int, int]) -> None:
    """Well?"""
    t.reply("{odds}", odds=odds[1])


@faulty.briefing
def brief(t, view):
    return [Text("{share}", share=100 // hero.hp) for hero in t.actors]


class Network:
    def __init__(self, path):
        self.path = path
        self.now = 1000.0
        self.host = Host(plugins=[faulty])
        self.engine = None
        self.restart()

    def restart(self):
        if self.engine:
            self.engine.database.close()
        self.engine = Engine(Database(self.path), host=self.host, clock=lambda: self.now)

    def room(self, name, *members):
        """A member whose name ends in ! is a moderator."""
        self.engine.rooms.add(f"net/{name}", name)
        people = [Member(f"net/{m.rstrip('!')}", m.rstrip("!"), m.endswith("!")) for m in members]
        self.engine.rooms.set_members(f"net/{name}", people)

    def __call__(self, room, sender, text, **details):
        """What each audience was told."""
        outcome = self.engine.handle(Message(sender=f"net/{sender}", text=text, room=room and f"net/{room}", **details))
        self.refused = outcome.refused
        return {reply.to.removeprefix("net/"): reply.text for reply in outcome.replies}


@pytest.fixture
def net(tmp_path):
    net = Network(tmp_path / "teban.db")
    net.room("one", "gm!", "mod!", "ann", "bo")
    net("one", "gm", "!ruleset laurentia")
    net("one", "ann", "!join Aria hp=20 init=9")
    net(None, "gm", "!npc Orc hp=37\n!npc Ghost hidden=yes")
    yield net
    net.engine.database.close()


def test_an_event_runs_once_even_across_a_restart(net):
    assert net("one", "ann", "!set Aria hp-=1", id="$1")
    net.restart()
    assert not net("one", "ann", "!set Aria hp-=1", id="$1")
    assert net("one", "ann", "!get Aria hp") == {"one": "19"}


def test_a_question_survives_a_restart(net):
    net("one", "gm", "!start")
    net("one", "ann", "!attack Orc 9")
    net.restart()
    assert "Orc is hit" in net("one", "gm", "3")["one"]


def test_ordinary_talk_is_dismissed_without_a_write(net):
    changes = "SELECT total_changes()"
    before = net.engine.database.execute(changes).fetchone()
    assert not net("one", "ann", "good evening\n134", id="$talk")
    assert net.engine.database.execute(changes).fetchone() == before


def test_an_emote_is_never_a_command(net):
    assert not net("one", "ann", "!remove Aria", emote=True)


@pytest.mark.parametrize("command", ["!crash", "!corrupt", "!confuse"])
def test_a_fault_in_a_ruleset_rolls_back_and_every_table_plays_on(net, caplog, command):
    net.room("two", "zed!")
    net("two", "zed", "!ruleset faulty\n!join Zed")
    with caplog.at_level(logging.ERROR):
        assert "nothing changed" in net("two", "zed", command)["two"]
    assert "rolled back" in caplog.text
    assert "under the oak" not in caplog.text.replace('RuntimeError("the treasure is under the oak")', "")
    assert net.engine.database.execute("SELECT count(*) FROM shelves").fetchone() == (0,)
    assert net("two", "zed", "!get Zed hp") == {"two": "10"}
    assert net("one", "ann", "!get Aria hp") == {"one": "20"}


def test_a_locked_database_changes_nothing_and_the_message_can_be_retried(net):
    other = sqlite3.connect(net.path, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    with pytest.raises(StorageError):
        net("one", "ann", "!set Aria hp-=1", id="$1")
    other.close()
    assert "20 → 19" in net("one", "ann", "!set Aria hp-=1", id="$1")["one"]


def test_a_full_disk_changes_nothing_and_the_message_can_be_retried(net):
    execute = net.engine.database.execute
    execute(f"PRAGMA max_page_count={execute('PRAGMA page_count').fetchone()[0]}")
    message = "\n".join(f"!set Aria note{n}={'x' * 900} hp-=1" for n in range(10))
    with pytest.raises(StorageError):
        net("one", "ann", message, id="$1")
    execute("PRAGMA max_page_count=100000")
    net("one", "ann", message, id="$1")
    assert net("one", "ann", "!get Aria hp") == {"one": "10"}


def test_a_database_from_a_newer_release_is_refused_untouched(net):
    net.engine.database.execute(f"PRAGMA user_version={len(MIGRATIONS) + 1}")
    with pytest.raises(StorageError, match="newer teban"):
        Database(net.path)


def test_the_database_is_readable_by_its_owner_only(net):
    assert {path.stat().st_mode & 0o077 for path in net.path.parent.iterdir()} == {0}


def test_a_moderator_without_the_seat_sees_and_changes_nothing(net):
    for text in ("!status Ghost", "!get Orc agi", "!set Orc hp=1", "!undo", "!ruleset off", "!gm take", "!gm add mod"):
        net(None, "mod", text)
        assert net.refused, text
    assert "37" not in net(None, "mod", "!status\n!log\n!gm")["mod"]


def test_the_seat_is_shared_and_taken_back_in_the_open(net):
    assert "bo is now a GM" in net(None, "gm", "!gm add BO")["one"]
    assert net(None, "bo", "!get Orc hp") == {"bo": "37"}
    assert "bo is no longer" in net(None, "gm", "!gm remove bo")["one"]
    assert net(None, "bo", "!get Orc hp") == {"bo": "unhurt"}


def test_only_a_moderator_takes_the_seat_of_a_gm_who_left(net):
    net.engine.rooms.leave("net/one", "net/gm")
    assert "none of my tables" in net(None, "gm", "!status")["gm"]
    assert net("one", "ann", "S2d6").keys() == {"one", "ann"}
    net("one", "ann", "!gm take")
    assert net.refused
    assert "mod is now a GM" in net("one", "mod", "!gm take")["one"]
    assert net("one", "ann", "!gm") == {"one": "GM: mod"}


def test_someone_at_no_table_or_another_gets_nothing_from_this_one(net):
    net.room("two", "zed!")
    for who in ("zed", "stranger"):
        assert "Aria" not in net(None, who, "!status")[who]
        net(None, who, "!table one")
        assert net.refused
    assert "(2D6)" in net(None, "stranger", "2d6")["stranger"]


def test_someone_at_two_games_chooses_and_is_told_which_is_speaking(net):
    net.room("dice only", "ann")
    assert net(None, "ann", "!get Aria hp") == {"ann": "20"}
    net.room("two", "zed!", "ann")
    net("two", "zed", "!ruleset laurentia")
    assert "!table NAME" in net(None, "ann", "!get Aria hp")["ann"]
    net(None, "ann", "!table ONE")
    net.restart()
    assert net(None, "ann", "!get Aria hp") == {"ann": "20"}
    assert net("two", "ann", "S2d6")["ann"].startswith("[two]\n")


def test_two_people_with_one_display_name_are_not_guessed_between(net):
    net.engine.rooms.enter("net/one", Member("net/fake", "ann", handles=("@fake",)))
    assert "Several people" in net("one", "gm", "!gm add ann")["one"]
    assert "is now a GM" in net("one", "gm", "!gm add @fake")["one"]


def test_a_late_answer_does_not_land_on_the_next_question(net):
    net("one", "ann", "!join Bow hp=9\n")
    net("one", "gm", "!start")
    net("one", "ann", "!attack Bow 99", sent_at=1000)
    assert "How much damage" in net("one", "gm", "!next", sent_at=1060)["one"]
    assert "already closed" in net("one", "ann", "8", sent_at=1060.3)["one"]
    assert "Bow: hp 9 → 6" in net("one", "ann", "3", sent_at=1065)["one"]


@pytest.mark.parametrize("line", ["!status", "x100 200d6", "!npc More x2 init=20000d6 hp=20000d6"])
def test_one_message_cannot_keep_the_other_rooms_waiting(table, line):
    table.play("gm: !ruleset laurentia\ngm: !npc Orc x190 hp=3")
    heard = table.send("gm", f"{line}\n" * 99)
    assert heard.refused
    assert "too much work for one message" in heard.replies[0].text
    assert len(heard.replies[0].text) < 50_000
    assert not table("gm: !status").refused


@pytest.mark.parametrize(
    ("typed", "spaced"),
    [("!移動Ｅ３", "!移動 E3"), ("!状態オーク1", "!状態 オーク1"), ("!効果アリア 毒 HP=ー3", "!効果 アリア 毒 HP=-3")],
)
def test_japanese_needs_no_space_after_the_command(typed, spaced):
    def heard(line):
        table = TestTable(language="ja")
        return table.play(f"gm: !ruleset laurentia\ngm: !demo\ngm: !start\ngm: !next\ngm: {line}").room

    assert heard(typed) == heard(spaced)


def test_a_verbs_ending_is_not_taken_for_a_name(table):
    table.play("gm: !ruleset laurentia")
    assert table("alice: !参加します").refused


def test_as_takes_a_name_with_spaces_unquoted(table):
    table.play('gm: !ruleset laurentia\ngm: !map 5x5\ngm: !npc "Old Man" at=A1 move=2\ngm: !start')
    assert "Old Man moves A1 → A3" in table("gm: !as old man !move A3").room


def test_who_is_where_is_never_remembered_past_a_change(tmp_path):
    engine, other = (Engine(Database(tmp_path / "teban.db")) for _ in range(2))
    rooms, member = engine.rooms, Member("net/ann", "ann")
    table_id = rooms.add("net/room").table_id
    assert rooms.at_table(table_id, member.user) is None
    with pytest.raises(KeyError), engine.database.transaction():
        rooms.enter("net/room", member)
        assert rooms.at_table(table_id, member.user) == member
        raise KeyError
    assert rooms.at_table(table_id, member.user) is None
    rooms.enter("net/room", member)
    assert rooms.at_table(table_id, member.user) == member
    other.rooms.leave("net/room", member.user)
    assert "none of my tables" in engine.handle(Message(sender=member.user, text="!log", room=None)).replies[0].text


def test_a_shelf_is_read_as_the_last_kept_command_left_it(net):
    net.room("two", "gm!")
    net("two", "gm", "!ruleset faulty")
    for lines, kept in [("13", "None"), ("7\n!shelve 13", "7"), ("", "7"), ("8\ntalk\n!shelve 9\ntalk\n!shelve", "9")]:
        net("two", "gm", f"!shelve {lines}")
        assert net.refused
        assert net("two", "gm", "!shelved") == {"two": kept}


def test_a_refusal_does_not_take_back_what_a_listener_kept_of_an_earlier_line(net):
    net.room("two", "gm!")
    net("two", "gm", "!ruleset faulty")
    net("two", "gm", "remember this\n!shelve 13")
    assert net.refused and net("two", "gm", "!shelved") == {"two": "5"}


def test_a_questions_context_may_have_numbers_as_keys(net):
    net.room("two", "gm!")
    net("two", "gm", "!ruleset faulty\n!join Hero\n!poll")
    assert net("two", "gm", "!yes") == {"two": "2"}


def test_the_prompt_follows_a_later_line_that_changes_the_language(net):
    assert "手番" in net("one", "gm", "!start\n!lang ja")["one"].splitlines()[-1]


def test_a_gm_unseated_by_a_later_line_gets_no_gms_prompt(net):
    net(None, "gm", "!set Ghost init=99\n!as Ghost hold")
    assert "Ghost" in net("one", "gm", "!gm add ann\n!start")["ann"]
    assert "Ghost" not in net(None, "ann", "!set Aria hp=5\n!gm remove ann")["ann"]


def test_a_database_that_nobody_closed_is_freed():
    memory = weakref.ref(Engine(Database()).database.memory)
    gc.collect()
    assert memory() is None


def test_only_the_first_thousand_lines_of_a_paste_can_be_commands(net):
    assert "Aria" in net("one", "ann", "!\n" * 999 + "!status")["one"]
    assert net("one", "ann", "!\n" * 1000 + "!status") == {}


def test_a_game_that_could_not_be_stored_gives_no_prompt(net):
    net.room("two", "gm!", "cy", "di")
    net("two", "gm", "!ruleset faulty")
    net("two", "cy", "!join First")
    net("two", "di", "!join Second")
    net("two", "gm", "!start")
    assert "Second" not in net("two", "cy", "!botch")["two"]
    assert net.refused
    assert "Second (di) is up" in net("two", "cy", "!done")["two"]
