"""Who is up and who is next, as people come, go, fall, delay and act together."""

from random import Random

import pytest

from support.tracking import turns, up, value
from teban.core.testing import TestTable


def test_turns_go_by_initiative_and_the_prompt_names_the_next(fight):
    heard = fight.play("a: !done")
    assert (heard.room, heard.mentions) == ("▶ B (b) is up. Next: C.", {"b"})
    assert fight.play("b: !done").room == "▶ C (c) is up. Next round: A."
    assert fight.play("c: !done").room == "— Round 2 —\n▶ A (a) is up. Next: B."


def test_initiative_is_a_number_or_a_roll(table):
    table.play("gm: !ruleset initiative\n@dice 11\nalice: !join Ash init=1d20+3 hp=12\ngm: !npc Orc init=13")
    table.play("gm: !start")
    assert (value(table, "Ash", "init"), up(table)) == ("14", "Ash")


@pytest.mark.parametrize(
    ("change", "following"),
    [
        ("gm: !remove A", ["C", "B", "C"]),
        ("gm: !i remove A", ["C", "B", "C"]),
        ("gm: !npc D init=18", ["C", "A", "D", "B"]),
        ("d: !join D init=18", ["C", "A", "D", "B"]),
        ("gm: !i add 0 D -p 18", ["C", "A", "D", "B"]),
        ("gm: !npc D init=15", ["D", "C", "A"]),
        ("gm: !npc D init=12", ["D", "C", "A"]),
        ("gm: !set A init=1", ["C", "B", "C", "A"]),
        ("gm: !set C init=30", ["C", "C", "A"]),
        ("gm: !set B init=1", ["C", "A", "C", "B"]),
    ],
)
def test_a_change_on_bs_turn_leaves_it_bs_and_nobody_gains_or_loses_one(fight, change, following):
    fight.play(f"a: !done\n{change}")
    assert up(fight) == "B"
    assert turns(fight, len(following)) == following


@pytest.mark.parametrize("command", ["!remove", "!i remove"])
def test_removing_whoever_is_up_announces_the_next_and_an_empty_list_is_no_error(fight, command):
    assert "▶ B (b) is up" in fight.play(f"gm: {command} A").room
    fight.play(f"gm: {command} B\ngm: {command} C\ngm: !next\ngm: !i next\na: !i next\na: !i list\na: !status")
    assert "▶ D (GM) is up" in fight.play("gm: !npc D init=3").room


@pytest.mark.parametrize("begin", ["!start", "!i begin", "!status"])
def test_nobody_at_all_is_no_error_either(table, begin):
    table.play(f"gm: !ruleset initiative\ngm: {begin}\ngm: !i next\ngm: !next\ngm: !i list")
    assert up(table) is None


@pytest.mark.parametrize("fall", ["!set A hp=0", "!set A state=down", "!i hp A -70", "!set A state=dead"])
def test_with_a_down_the_next_round_begins_with_b(fight, fall):
    assert "Next round: B" in fight.play(f"a: !done\nb: !done\ngm: {fall}").room
    assert fight.play("c: !done").room == "— Round 2 —\n▶ B (b) is up. Next: C."


def test_someone_healed_after_their_place_has_gone_waits_for_the_next_round(fight):
    fight.play("gm: !set A hp=0\ngm: !set C hp=0\ngm: !i hp A 5\ngm: !i hp C 5")
    assert turns(fight, 2) == ["C", "A"]
    fight.play("gm: !set B hp=0\ngm: !next\ngm: !set B hp=3")
    assert turns(fight, 2) == ["A", "B"]


def test_the_gm_can_keep_someone_at_0_hp_in_the_order(fight):
    fight.play("gm: !set B hp=0\ngm: !set B state=ok\ngm: !set B hp-=2")
    assert turns(fight, 1) == ["B"]


def test_a_group_shares_one_initiative_and_one_turn(fight):
    fight.play("@dice 12 19 2\ngm: !npc Orc x3 init=1d20 group=Orcs\ngm: !npc Imp init=12")
    assert turns(fight, 4) == ["B", "Orc1 Orc2 Orc3", "Imp", "C"]
    fight.play("gm: !set Orc2 init=30")
    assert turns(fight, 2) == ["Orc1 Orc2 Orc3", "A"]


def test_a_player_cannot_move_the_gms_group_by_joining_it(fight):
    fight.play("gm: !npc Orc x2 init=5 group=Orcs")
    assert fight("a: !set A group=Orcs init=1").refused


def test_a_group_of_players_waits_for_each(fight):
    fight.play("gm: !set B group=pair\ngm: !set C group=PAIR")
    assert fight.play("a: !done").mentions == {"b", "c"}
    fight.play("c: !i next")
    assert up(fight) == "B"
    assert "Round 2" in fight.play("b: !done").room


@pytest.mark.parametrize(
    ("delay", "order"),
    [("!delay", "BCAA"), ("!delay B", "BACA"), ("!delay 15", "BACA"), ("!delay 9", "BCAA"), ("!遅らせる　Ｃ", "BCAA")],
)
def test_a_delay_lasts_for_one_round(fight, delay, order):
    fight.play(f"a: {delay}")
    assert [up(fight), *turns(fight, 3)] == list(order)


def test_a_delayer_steps_in_after_the_current_turn(fight):
    fight.play("a: !delay")
    assert "!act" in fight("a: !now").room
    fight.play("a: !act")
    assert [up(fight), *turns(fight, 3)] == ["B", "A", "C", "A"]


def test_several_delayers_keep_the_order_in_which_they_delayed(fight):
    fight.play("a: !delay\nb: !delay")
    assert [up(fight), *turns(fight, 2)] == ["C", "A", "B"]


@pytest.mark.parametrize("line", ["a: !delay", "b: !delay A", "b: !delay 16", "b: !delay B", "c: !act", "b: !act"])
def test_a_delay_cannot_win_a_turn(fight, line):
    fight.play("a: !done")
    assert fight(line).refused
    assert turns(fight, 2) == ["C", "A"]


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happens_nobody_acts_twice_in_a_round_and_no_bystander_is_skipped(seed):
    random, table = Random(seed), TestTable(seed=seed)
    table.play("gm: !ruleset initiative\ngm: !npc Calm init=10\ngm: !npc N x4 init=1d20 hp=5\ngm: !start")
    acted, rounds = [], 0
    for step in range(80):
        name = f"N{random.randint(1, 5)}"
        edit = random.choice(["init=1d20", "hp=0", "hp=5", "group=G", "group=none"])
        line = random.choice([f"!set {name} {edit}", f"!remove {name}", f"!npc X{step} init=1d20", "!delay", "!act"])
        line = random.choice([line, "!next"])
        before = up(table).split()
        heard = table(f"gm: {line}")
        acted += before * (line == "!next")
        if "— Round" in heard.room:
            assert "Calm" in acted
            assert len(acted) == len(set(acted))
            acted, rounds = [], rounds + 1
    assert rounds


def test_a_delay_may_name_a_group_and_going_back_names_all_of_it(fight):
    fight.play("gm: !npc Wolf x2 init=17 group=Pack")
    assert "A delays until after Wolf1, Wolf2." in fight.play("a: !delay Pack").room
    assert "▶ A (a)" in fight.play("gm: !next").room
    assert "The turn moves to Wolf1, Wolf2." in fight.play("gm: !i prev").room
