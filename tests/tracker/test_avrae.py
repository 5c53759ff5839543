"""The `!i` commands, typed as Avrae's users type them."""

from random import Random

import pytest

from support.tracking import sheet, turns, up, value
from teban.core.testing import TestTable


@pytest.fixture
def gathering(table):
    table.play("gm: !ruleset initiative\ngm: !i begin")
    return table


def test_a_whole_fight_and_then_another(gathering):
    table = gathering
    for _ in range(2):
        table.play("@dice 5 18 9\ngm: !i add 2 Goblin -hp 7 -ac 15\nalice: !i add 3 Ash -hp 12\nbob: !i join")
        assert up(table) is None
        assert "recorded" in table.play("alice: !i next").room
        assert up(table) == "Ash"
        assert table("bob: !i next").refused
        assert table.play("alice: !i hp gob -4").room.startswith("Goblin: badly hurt")
        table.play("alice: !i n\nbob: !init next")
        assert up(table) == "Goblin"
        table.play("gm: !i end")
        assert table.play("bob: !i list").room == "• bob (bob): init 9"
        table.play("gm: !i begin")


@pytest.mark.parametrize(
    ("typed", "init"),
    [
        ("2 Orc", 7),
        ("-1 Orc", 4),
        ("+2 Orc adv", 14),
        ("2 Orc dis", 7),
        ("2 Orc adv dis", 7),
        ("2 Orc -b 1d12", 19),
        ("2 Orc -p 17", 17),
        ("17 Orc -p", 17),
        ("17 Orc -p -hp 4", 17),
        ("0 Orc -p -2", -2),
        ("Orc", 5),
        ("Orc 2", 7),
        ("2d12+1 Orc", 18),
        ("Orc init=3", 3),
        ("２　Orc　－ＨＰ　４", 7),
    ],
)
def test_ways_to_give_an_initiative(gathering, typed, init):
    assert f" {init}." in gathering.play(f"@dice 5 12\ngm: !I ADD {typed}").room
    assert value(gathering, "Orc", "init") == str(init)


def test_ties_go_to_the_higher_modifier(gathering):
    gathering.play("@dice 10 7\ngm: !i add 1 Slow\ngm: !i add 4 Quick\ngm: !i next")
    assert up(gathering) == "Quick"


def test_copies_are_numbered_and_a_group_is_one_target(gathering):
    gathering.play('gm: !i add 0 "Orc #" -n 2 -hp 9 -group Orcs\ngm: !i add 0 "Orc #" -hp 9\ngm: !i hp orcs -2')
    gathering.play("gm: !i hp Orc 1 -1")
    assert [value(gathering, f'"Orc {n}"', "hp") for n in (1, 2, 3)] == ["6", "7", "9"]


def test_joining_rolls_the_sheets_own_dice_and_keeps_a_fixed_number(gathering):
    gathering.play(
        "alice: !join Ash init=1d20+3\nbob: !join Birch init=11\n@dice 4 9\nalice: !i join adv\nbob: !i join"
    )
    assert (value(gathering, "Ash", "init"), value(gathering, "Birch", "init")) == ("12", "11")


def test_joining_fills_in_the_sheets_variables(gathering):
    gathering.play("alice: !join Ash DEX=3\n@dice 4\nalice: !i join 1d20+{DEX}\n@dice 9\ngm: !i reroll")
    assert value(gathering, "Ash", "init") == "12"


def test_the_dead_cannot_leave_and_come_back(gathering):
    gathering.play("alice: !i join Ash\ngm: !i next\ngm: !set Ash state=dead")
    assert gathering("alice: !i remove Ash").refused


def test_a_player_cannot_join_again_for_a_better_roll_or_join_as_another(fight):
    assert fight("c: !i join adv").refused
    assert fight("c: !i join A").refused


def test_one_who_joined_keeps_their_sheet_when_removed(gathering):
    gathering.play("alice: !join Ash hp=12\nalice: !i join\ngm: !i add 0 Orc\ngm: !i next\ngm: !i remove Ash")
    assert "Ash" not in gathering.play("gm: !i list").room
    gathering.play("alice: !i join")
    assert "Ash" in turns(gathering, 2)
    assert value(gathering, "Ash", "hp") == "12"


@pytest.mark.parametrize(
    ("typed", "hp"),
    [
        ("A -5", "55/68"),
        ("A 5", "65/68"),
        ("A +5", "65/68"),
        ("A mod -5", "55/68"),
        ("A -2d6-1", "52/68"),
        ("A -5 fire", "55/68"),
        ("A set 9", "9/68"),
        ("set A 9", "9/68"),
        ("A max", "68/68"),
        ("A max 70", "60/70"),
        ("max A 70", "60/70"),
        ("A", "60/68"),
    ],
)
def test_ways_to_change_hit_points(fight, typed, hp):
    fight.play(f"a: !set A hp=60\n@dice 3 4\na: !i hp {typed}")
    assert f"hp {hp}" in sheet(fight, "A")


def test_temporary_hit_points_go_first(fight):
    fight.play("a: !i thp A 5\na: !i hp A -3")
    assert (value(fight, "A", "thp"), value(fight, "A", "hp")) == ("2", "68")
    fight.play("a: !i hp A -3")
    assert (value(fight, "A", "thp"), value(fight, "A", "hp")) == ("0", "67")


def test_options_and_notes(fight):
    fight.play("gm: !npc Orc hp=9 ac=10 init=5\ngm: !i opt Orc -ac +2 -max 12 -hp -1 -p 16 -name Grum -controller b")
    fight.play("b: !i note Grum owes us one")
    assert sheet(fight, "Grum") == "• Grum (b): init 16, hp 8/12, ac 12, note owes us one"
    assert "8/12" not in fight("a: !i status Grum")
    fight.play("gm: !i opt Grum -h\nb: !i note remove Grum")
    assert "hp 8/12, ac 12" in fight("a: !i status Grum").room
    assert "owes" not in sheet(fight, "Grum")


@pytest.mark.parametrize(
    ("typed", "order"),
    [("prev", "ABC"), ("move C", "CAB"), ("goto 12", "CAB"), ("move A", "ABC"), ("skipround", "ABC")],
)
def test_the_gm_moves_about_the_order(fight, typed, order):
    fight.play(f"a: !done\ngm: !i {typed}")
    assert [up(fight), *turns(fight, 2)] == list(order)


@pytest.mark.parametrize(("begin", "again"), [("!i meta dyn", "!next\ngm: !next"), ("!i meta", "!i reroll")])
def test_initiative_is_rolled_again(gathering, begin, again):
    gathering.play(f"gm: {begin}\n@dice 9 3 1 8\ngm: !i add 0 Orc\ngm: !i add 1 Imp\ngm: !i next")
    assert "Round 2" in gathering.play(f"gm: {again}").room
    assert (up(gathering), value(gathering, "Imp", "init")) == ("Imp", "9")


@pytest.mark.parametrize(
    "line",
    [
        *[f"b: !i {typed}" for typed in ("next", "end", "begin", "prev", "move B", "reroll", "skipround", "remove A")],
        *[f"b: !i {typed}" for typed in ("hp A set 1", "hp A max", "hp A max 5", "opt A -h", "thp A 3", "note A x")],
        *["b (dm): !i hp A -5", "stranger: !i hp A -5", "b: !i add 0 Pet -controller a", "b: !i opt B -state dead"],
        *[f"gm: !i {typed}" for typed in ("add", "add 2", "add 2 A", "add 2 Orc -hp", "add 2 Orc -hp lots", "dance")],
        *[
            f"gm: !i {typed}"
            for typed in ("add 2 Orc -n 0", "add 2 Orc -n 999999999", "add 2 Big Orc", "begin", "prev")
        ],
        *[f"gm: !i {typed}" for typed in ("hp Zed -5", "hp A lots", "hp A -5 3", "hp A max 0", "effect A", "move 1")],
        *[f"gm: !i {typed}" for typed in ("effect A X -dur long", "effect A X -parent B", "next please", "opt A")],
    ],
)
def test_a_mistake_or_a_liberty_is_refused_and_changes_nothing(fight, line):
    before = fight("gm (dm): !status").to("gm")
    assert fight(line).refused
    assert fight("gm (dm): !status").to("gm") == before


def test_every_action_has_a_japanese_name():
    table = TestTable(language="ja")
    table.play("""
        gm: !ルール イニシアチブ
        gm: !イニシアチブ 開始
        @dice 3 9
        alice: !i 参加 アッシュ 2 有利 -hp 12
        gm: !i 追加 0 オーク -数 2 -固定 5 -グループ 群れ -hp 9
        gm: !i 次
        gm: !i 効果 群れ 毒 -持続 1 終了時 HP=-3
        alice: !i 次
        gm: !i 次
    """)
    assert table("alice: !i 一覧").room.splitlines()[:2] == [
        "― ラウンド2 ―",
        "▶ アッシュ（alice）：行動値 11、HP 12/12",
    ]
    assert value(table, "オーク2", "HP") == "6"


@pytest.mark.parametrize("seed", range(5))
def test_no_jumble_of_words_is_a_fault(fight, seed):
    random = Random(seed)
    actions = [line.split()[1] for line in fight("a: !i").room.splitlines()]
    words = [
        "A",
        "B",
        "Orc",
        "Orc#",
        "G",
        "2",
        "-3",
        "1d6",
        "x2",
        "0",
        '""',
        "adv",
        "end",
        "conc",
        "set",
        "max",
        "private",
        "-h",
        "-p",
        "-n",
        "-b",
        "-t",
        "-hp",
        "-max",
        "-dur",
        "-name",
    ]
    words += ["-group", "-until", "-parent", "A|B", "-controller", "a", "hp=-1", "hidden=yes", "-", "choice[a,b]"]
    accepted = 0
    for _ in range(400):
        typed = " ".join([random.choice(actions), *random.choices(words, k=random.randint(0, 4))])
        accepted += not fight(f"{random.choice(['gm', 'gm (dm)', 'a'])}: !i {typed}").refused
    assert accepted > 20


def test_a_player_who_heals_an_npc_with_no_sign_is_told_how_to_deal_damage(fight):
    fight.play("gm: !npc Wolf init=3 hp=11")
    assert "!i hp Wolf -5" in fight.play("a: !i hp Wolf 5").room
    for line in ("a: !i hp Wolf +5", "a: !i hp B 5", "gm: !i hp Wolf 5"):
        assert "heals" not in fight.play(line)


def test_a_misspelt_action_gets_the_nearest(fight):
    assert "Did you mean effect?" in fight("a: !i effct B Prone").room
