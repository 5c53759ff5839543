"""What an author gets without asking, and what they are told when they misuse the table."""

from pathlib import Path

import pytest

from teban.core.testing import TestTable

SOURCE = """
from typing import Annotated
from teban.core import *

class Hero(Actor):
    wolf: Annotated[bool, Field(seen=Sight.OWNER)] = False

class Scene(State):
    clock: Annotated[int, Field(seen=Sight.OUTSIDE, brief=True)] = 6
    doom: int = 0
    picked: Annotated[int, INTERNAL] = 0

class Fight(Locals):
    pass

def tick(t):
    t.change(t.state, "clock", t.state.clock - 1)

def plain(t, me): pass

rules = Ruleset("x", actor=Hero, state=Scene)
turns = Turns("main", order=lambda t, hero: hero.id != t.state.picked, end=tick)
rules.flow = Repeat("round", turns)

@rules.declaration()
def later(t, me): pass

@rules.command()
def pick(t, me: Hero, hero: Hero):
    t.state.picked = hero.id
"""
SEATED = """
    gm: !ruleset x
    alice: !join Aria
    bob: !join Bram
    carol: !join Cora
    gm: !start
"""


@pytest.fixture
def playing(tmp_path):
    def start(old="", new="", language="en"):
        assert old in SOURCE
        (tmp_path / "x.py").write_text(SOURCE.replace(old, new), "utf-8")
        table = TestTable(plugins=[tmp_path / "x.py"], language=language)
        table.play(SEATED)
        return table

    return start


def test_the_order_of_turns_can_follow_the_state(playing):
    heard = playing().play("alice: !pick Cora\nalice: !done")
    assert heard.mentions == {"carol"} and "Table: clock 6 → 5" in heard.room


def test_the_gm_overrules_the_state_and_can_undo_it(playing):
    table = playing()
    assert table("gm: !set table clock-=4").room.splitlines()[0] == "Table: clock 6 → 2"
    assert table("bob: !get table clock").room == "2"
    assert "Table: clock 2" in table("bob: !status").room
    assert table("bob: !set table clock=9").refused
    table("gm: !undo")
    assert table("bob: !get table clock").room == "6"


def test_the_state_is_the_gms_secret_unless_it_says_otherwise(playing):
    table = playing()
    assert table("gm (dm): !set table doom=777").audiences == {"gm"}
    assert table("gm (dm): !status table").to("gm") == "Table: clock 6, doom 777"
    for line in ("bob (dm): !status table", "bob (dm): !get table doom", "gm: !status table", "gm: !get table doom"):
        assert "777" not in table(line)
    assert table("gm (dm): !get table picked").refused


def test_the_state_has_a_japanese_name(playing):
    assert playing(language="ja")("gm: !変更 卓 clock=3").room.startswith("卓：")


def test_a_character_called_table_comes_first(playing):
    table = playing()
    table.play("dave: !join Table clock=1")
    assert table("dave: !get table clock").room == "1"


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ("", "3 players"),
        ("who=lambda t, a: a.id < 3", "the GM"),
        ("who=lambda t, a: a.id < 3, counted=True", "2 players"),
        ("among=lambda t: t.actors[:2]", "the GM"),
        ("among=lambda t: t.actors[:2], who=lambda t, a: a.id > 1, counted=True", "1 player"),
    ],
)
def test_a_sealed_window_counts_only_what_is_no_secret(playing, options, told):
    table = playing('"round", turns', f'"round", Window("night", sealed=True, {options})')
    assert told in table("carol: !status").room.splitlines()[-1]


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ('t.change(me, "wolff", True)', "Hero has no field 'wolff'"),
        ('t.change(t.state, "picked", 1)', "Scene has no field 'picked' that people can be told of"),
        ("t.ask(me, plain)", "plain() was not declared with @rules.question"),
        ("t.declare(me, plain)", "plain() was not declared with @rules.declaration"),
        ("t.declare(me, later)", "no Window is open"),
        ("t.local(Fight)", "no procedure with locals=Fight is running"),
        ('t.leave("fight")', "'fight' is not running"),
    ],
)
def test_a_misuse_is_named(playing, code, why):
    table = playing("t.state.picked = hero.id", code)
    with pytest.raises((AttributeError, LookupError, ValueError)) as raised:
        table("alice: !pick Bram")
    assert why in str(raised.value)


def test_a_unique_first_word_names_a_visible_character(table):
    table.play("""
        gm: !ruleset initiative
        alice: !join "天乃 天(アマノ アメ)" hp=7
        gm (dm): !npc "天乃 地" hidden=yes
        gm (dm): !npc "Shadow King" hidden=yes
    """)
    assert table("alice: !get 天乃 hp").room == "7"
    assert table("gm (dm): !get 天乃 hp").refused
    assert table("alice: !status Shadow").room.replace("Shadow", "Nobody") == table("alice: !status Nobody").room


def test_check_reports_braces_that_are_given_no_value(teban, altered):
    ran = teban("check", "--plugin", altered("duel.py", '"{who} dodges.", who=me', '"{who} dodges."'), "--games", 30)
    assert ran.code == 1 and "{who} is given no value" in ran.out


def test_check_follows_a_secret_in_the_state(teban, altered):
    file = altered("bids.py", "Annotated[int, Field(seen=Sight.OUTSIDE)] = 0", "int = 0")
    assert "worth reaches" in teban("check", "--plugin", file, "--games", 30).out


def test_play_names_the_plugin_that_a_script_needs(teban):
    Path("x.teban").write_text("# plugin: x.py\ngm: !ruleset x")
    ran = teban("play", "x.teban")
    assert ran.code != 0 and "Add --plugin x.py" in ran.errors
