"""Laurentia's commands as people type them on a phone."""

import pytest

from support.fights import PARTY, get, up


@pytest.fixture
def fight(table):
    table.play(PARTY + "gm: !map 8x8\ngm: !set A at=A1\ngm: !start")
    return table


@pytest.mark.parametrize(
    "typed", ["to C1", "c1.", "Ｃ１へ", "「C1」", "2east", "2 squares east", "東に２マス", "右へ2歩", "2マス東へ"]
)
def test_a_move_may_be_worded_as_in_speech(fight, typed):
    fight.play(f"a: !move {typed}")
    assert get(fight, "A", "at") == "C1"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("E9", "A1 to H8"), ("S2", "A1 to H8"), ("east", "2 east"), ("1 2 east", "2 east"), ("-2 east", "2 east")],
)
def test_an_unclear_move_is_not_guessed_at(fight, typed, advice):
    heard = fight(f"a: !move {typed}")
    assert heard.refused
    assert advice in heard.room


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("check +3", "check: (2D6+3) ＞ 7[3,4]+3 ＞ 10"),
        ("check ＞＝９", "check: (2D6>=9)"),
        ("check Disarm 2d6+3", "check (Disarm): (2D6+3)"),
        ("check 2nd door", "check (2nd door): (2D6)"),
        ("check 12", "check: 12"),
        ("attack X +3", "you need 10"),
        ("attack X sword", "attack on X (sword): (2D6)"),
    ],
)
def test_a_check_takes_a_modifier_or_a_remark(fight, typed, read):
    assert read in fight.play(f"@dice 3 4\na: !{typed}").room


@pytest.mark.parametrize("typed", ["check 2d6+ trap", "check 2s6", "attack X 2d6+"])
def test_broken_dice_are_not_taken_for_a_remark(fight, typed):
    assert fight(f"a: !{typed}").refused


def test_a_defence_takes_a_modifier(fight):
    assert "X fends it off" in fight.play("a: !attack X 10\n@dice 3 4\ngm: +3").room


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Magic Missile X", "Magic Missile on X (major)"),
        ("Fire on X", "Fire on X (major)"),
        ("Fire X, Y", "Fire on X, Y (major)"),
        ("Fireball at c3", "Fireball on C3 (major)"),
        ("healing potion", "Healing Potion (minor)"),
        ("Healing Potion B", "Healing Potion on B (minor)"),
        ('"Smoke Bomb"', "Smoke Bomb (major)"),
    ],
)
def test_a_skill_may_have_spaces_and_several_targets(fight, typed, read):
    fight.play('a: !skill A "Healing Potion" timing=minor')
    assert f"A uses {read}" in fight.play(f"a: !use {typed}").room


def test_a_hidden_target_is_refused_as_a_missing_one_is(fight):
    missing = fight("a: !use Fire Ghost")
    fight.play("gm (dm): !npc Ghost hidden=yes")
    assert missing.refused
    assert fight("a: !use Fire Ghost").room == missing.room


@pytest.mark.parametrize(
    ("typed", "timing"),
    [
        ("ムーブアクション", "move"),
        ("セットアッププロセス", "setup"),
        ("イニシアティブ", "initiative"),
        ("MINOR", "minor"),
    ],
)
def test_a_timing_may_be_written_as_the_rulebook_does(fight, typed, timing):
    assert f"(timing {timing})" in fight.play(f"a: !スキル A 技 タイミング={typed}").room


def test_so_may_states_fields_and_actions(fight):
    fight.play("gm: !変更 B 状態=戦闘不能状態 【敏捷】=2")
    assert (get(fight, "B", "state"), get(fight, "B", "agi")) == ("down", "2")
    assert "(minor)" in fight.play("a: !その他 マイナーアクション 蹴る").room


def test_a_declaration_may_be_withdrawn_while_an_earlier_one_is_settled(table):
    table.play(PARTY + "a: !hold\nb: !hold\ngm: !start\nb: !use Hex Y\na: !use Bolt Y\ngm: !set Y state=down")
    assert "!withdraw" in table("b: !now").room.splitlines()[-1]
    assert table("c: !withdraw").refused
    assert "B withdraws Hex" in table.play("b: !withdraw").room
    assert table("b: !use Hex X").refused
    table.play("a: !done")
    assert up(table) == "A"


def test_the_gm_bringing_someone_in_settles_their_entry(fight):
    fight.play("e: !join E\ngm: !set E outside=no\ngm: !set E outside=yes")
    for _ in range(6):
        fight.play("gm: !next")
    assert get(fight, "E", "outside") == "yes"


def test_a_mistyped_skill_is_accepted_and_pointed_out_unless_that_tells_a_secret(fight):
    fight.play("a: !skill A Potion timing=minor\ngm (dm): !skill X Potion timing=minor")
    assert "If you meant Potion" in fight.play("a: !use Potoin").room
    assert "Potion" not in fight.play("a: !undo\na: !done\ngm: !use Potoin").room


@pytest.mark.parametrize(
    ("defence", "damage"), [("defend", "damage 4"), ("防御 +1", "ダメージ ４"), ("dodge 3", "damage 3+1")]
)
def test_a_defence_and_damage_may_be_given_by_name(fight, defence, damage):
    fight.play("a: !attack Bに 20")
    assert fight(f"c: !{defence}").refused and fight(f"b: !{damage}").refused
    fight.play(f"b: !{defence}\na: !{damage}")
    assert get(fight, "B", "hp") == "16"


@pytest.mark.parametrize("word", ["yes", "no"])
def test_yes_or_no_in_place_of_dice_brings_the_question_back(fight, word):
    fight.play("a: !attack B 20")
    heard = fight(f"b: !{word}")
    assert heard.refused and "you need 20" in heard.room
