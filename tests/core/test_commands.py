"""The commands of any table, as people type them."""

import pytest

from support.fights import PARTY, get, order, up


@pytest.fixture
def party(table):
    table.play(PARTY)
    return table


@pytest.fixture
def fight(party):
    party.play("gm: !start")
    return party


@pytest.mark.parametrize(
    "typed",
    [
        "!set A hp-=3",
        "!SET a HP-=3",
        "！ｓｅｔ　Ａ　ｈｐ－＝３",
        "  ! set   A   hp -= 3  ",
        "!変更 「A」 ＨＰ−=３",
        '!set "A" 耐久力+=-3',
        "\ufeff!set “A” hp=17",
        "!set A hp-=1+2",
    ],
)
def test_width_case_spaces_quotes_and_aliases_make_no_difference(party, typed):
    party.play(f"a: {typed}")
    assert get(party, "A", "hp") == "17"


@pytest.mark.parametrize(
    "name", ["Ｎ◎ＶＡ", "アリア", "Sir Bob", "O'Neil", "{name}", "<b>x</b>", "a%s", "’; DROP TABLE"]
)
def test_a_name_is_kept_as_typed(party, name):
    assert party(f'e: !join "{name}" hp=4').room.startswith(f"{name} (e) joins")
    assert party(f"e: !get {name.lower()} hp").room == "4"


def test_several_commands_in_a_message_give_one_message_and_undo_one_by_one(fight):
    heard = fight("a: off we go\n!move 1\n\n!equip Axe\r\n!done")
    assert [reply.text for reply in heard.outcome.replies] == [
        "A moves 1 square (move).\nA equips Axe (minor).\n▶ X (GM) is up: move, minor, major."
    ]
    assert fight.play("gm: !undo\ngm: !undo").room.endswith("is up: minor, major.")


def test_a_refused_line_keeps_those_before_it_and_stops_those_after(fight):
    heard = fight("a: !move 1\n!attack Nobody\n!done")
    assert heard.refused
    assert "were not run" in heard.room
    assert heard.room.endswith("A (a) is up: minor, major.")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("a: !atack X", "Did you mean !attack?"),
        ("a: !attack", "!attack TARGET [DICE]"),
        ("a: !attack Z", "Choose from: A, B, C, D, X, Y"),
        ("a: !attack X 1d6/0", "zero"),
        ("a: !pass now", '"now"'),
        ("a: !set A hp=5 state=asleep", "only the GM"),
        ("gm: !set A hp=5 state=asleep", "ok, down, dead"),
        ("gm: !set A hp=1.5", "hp"),
        ("a: !set B hp=1", "not your character"),
        ("a: !set A hidden=yes", "Only the GM"),
        ("a: !set A mana+=1", "!set A mana=10"),
        ("a: !as B move 1", "not your character"),
        ("b: !move 1", "A (a) is up"),
        ("b: !done", "A (a) is up"),
        ("z: !move 1", "!join NAME"),
        ("a: !next", "Only the GM"),
        ("a: !join B", "already"),
        ('a: !join "Sir Bob', "never closed"),
        ("a: !yes", "Nobody is asking"),
        ("gm: !start", "already"),
        ("gm: !map 8x", "!map 8x8"),
        ("gm: !map 0x8", "!map 8x8"),
        ("gm: !map 53x8", "52"),
        ("gm: !npc Rat x999", "200"),
        ("gm: !option diagonal yes", "Did you mean diagonals?"),
        ("gm: !effect A Poison rounds=-1", "at least 0"),
        ("gm: !effect A Poison mana=-1", "no mana"),
        ("gm: !lang fr", "en, ja"),
        ("a: !lang ja", "Only the GM"),
        ("a: !join " + "n" * 65, "64"),
        ("a: !set A hp=" + "9" * 20, "limit"),
        ("a: !equip " + "x" * 2000, "2000"),
    ],
)
def test_a_mistake_says_why_and_changes_nothing(fight, line, advice):
    before = fight.play("a: !move 1\ngm (dm): !status").to("gm")
    heard = fight(line)
    assert heard.refused
    assert advice in heard.room
    assert fight("gm (dm): !status").to("gm") == before
    assert "undid: !move 1" in fight("gm: !undo").room


def test_an_unknown_word_gets_a_hint_only_at_a_table_with_a_ruleset(table):
    assert not table("a: !weather").audiences
    table.play("gm: !ruleset laurentia")
    assert table("a: !weather").refused
    assert not any(table(f"a: {talk}").audiences for talk in ("!", "!!!", "! wow", "hello!", "134", "1+2"))


def test_a_field_that_the_ruleset_does_not_know_is_kept_with_a_note(party):
    assert "Did you mean init?" in party("e: !join E inti=4 Luck=3/5").room
    party.play("e: !set E luck-=1")
    assert "Luck 2/5" in party("a: !status E").room


def test_a_players_private_edit_is_told_to_the_table(party):
    assert "A: hp 20 → 99" in party("a (dm): !set A hp=99").room


def test_governed_fields_are_the_players_until_the_start(party):
    party.play("gm: !map 4x4\na: !set A at=B2\ngm: !start")
    assert party("a: !set A at=B3").refused
    party.play("gm: !set A at=B3")


def test_numbered_npcs_continue_and_roll_apart(party):
    party.play("@dice 1 2 3\ngm (dm): !npc Rat x2 hp=1d6\ngm (dm): !npc Rat ×1 hp=1d6")
    assert [get(party, f"Rat{n}", "hp") for n in (1, 2, 3)] == ["1", "2", "3"]


def test_removing_whoever_is_up_or_asked_moves_play_on(fight):
    assert "X (GM) is up" in fight("a: !remove A").room
    fight.play("gm: !attack B 9")
    assert "X (GM) is up: move, minor." in fight("gm: !remove B").room


def test_as_is_needed_only_when_several_could_be_meant(party):
    party.play("a: !join E init=1\na: !skill A Ward timing=setup\na: !skill E Ward timing=setup\ngm: !start")
    assert "!as A use" in party("a: !use Ward").room
    party.play("a: !as E !use Ward")
    assert "A declares Ward" in party("a: !use Ward").room


def test_the_gm_acts_for_anyone_but_a_plain_roll_of_theirs_answers_for_nobody_else(fight):
    fight.play("gm: !attack B 9\ngm: 2d6")
    assert "B, defence: 3" in fight("gm: !as B 3").room
    assert "B: hp 20 → 16" in fight("gm: !as A 4").room


def test_only_the_one_asked_answers_and_talk_is_not_an_answer(fight):
    fight.play("a: !attack B 9\nc: 2d6\nc: 12\nb: 3 orcs, really?")
    assert "B, defence: (2D6) ＞ 12[6,6]" in fight.play("@dice 6 6\nb: !r 2d6").room


def test_claiming_and_assigning(table):
    table.play("gm: !ruleset laurentia\ngm: !demo\na: !claim aria")
    assert table("b: !claim Aria").refused
    assert table("b: !claim Orc1").refused
    table.play("gm: !assign Aria b\nb: !set Aria hp=1")
    assert table("a: !set Aria hp=2").refused
    table.play("gm: !assign Aria none\na: !claim Aria")


@pytest.mark.parametrize("command", ["!ruleset off", "!ruleset initiative", "!demo"])
def test_a_game_is_never_discarded_unasked(fight, command):
    assert "!yes / !no" in fight(f"gm: {command}").room
    assert fight("a: !yes").refused
    fight.play("gm: !no")
    assert up(fight) == "A"
    fight.play(f"gm: {command}\ngm: !yes")
    assert fight("gm (dm): !status X").refused
    fight.play("gm: !undo")
    assert get(fight, "X", "hp") == "37"


def test_a_question_about_discarding_lapses_once_the_gm_plays_on(fight):
    fight.play("gm: !ruleset off\ngm: !next")
    assert fight("gm: !yes").refused


def test_sheets_made_before_a_ruleset_come_along(table):
    table.play("a: !join Mira HP=9/12 init=4 STR=3 state=weary\na: !skill Mira Haste timing=setup")
    table.play("gm: !ruleset laurentia")
    sheet = table("a: !status Mira").room
    assert all(field in sheet for field in ("init 4", "hp 9/12", "STR 3", "state weary"))
    assert "Setup: waiting for Mira" in table("gm: !start").room


def test_a_new_map_keeps_what_still_fits(party):
    party.play("gm: !map 8x8\ngm: !place B2 wall=yes\ngm: !set A at=A1\ngm: !set B at=H8")
    assert "B is off the new map" in party("gm: !map ４×４").room
    assert [get(party, name, "at") for name in "AB"] == ["A1", "none"]
    assert " 2 . # . ." in party("a: !map").room


def test_linked_places_are_drawn_with_who_is_where(party):
    party.play('gm: !map Gate - Yard－Hall "Yard-Old Well"\ngm: !set A at="old well"\ngm: !place Hall note=Dark')
    party.play("gm (dm): !place Hall trap=pit")
    assert party("a: !map").room == "Gate - Yard - Hall\nYard - Old Well\nHall: (note Dark)\nOld Well: A"
    assert "trap pit" in party("gm (dm): !map").to("gm")


def test_play_can_end_and_start_again(fight):
    order(fight, 8)
    fight.play("gm: !end")
    assert fight("b: !move 1").refused
    assert "Round 1" in fight("gm: !start").room
    assert order(fight, 6) == "AXBCYD"


def test_a_table_speaks_japanese(fight):
    assert fight.play("gm: !lang ja\na: ！移動　２").room.startswith("Aは2マス移動しました（ムーブ）。")
    assert "!攻撃 対象 [ダイス]" in fight("a: !help attack").room


@pytest.mark.parametrize(
    "typed",
    [
        "A hp=17, init=3",
        "A hp=17,init=3",
        "A ＨＰ＝１７、行動値＝３",
        "A ＨＰー＝３ init=3",
        "A hp+=ー3 init=3",
        "hp=17 init=3",
    ],
)
def test_fields_may_be_typed_as_a_phone_gives_them(party, typed):
    party.play(f"a: !set {typed}")
    assert (get(party, "A", "hp"), get(party, "A", "init")) == ("17", "3")


def test_a_comma_or_a_long_vowel_in_free_text_is_kept(party):
    party.play("a: !set A motto=veni,vidi=vici, パワー=2 cry=ーー")
    assert [get(party, "A", field) for field in ("motto", "パワー", "cry")] == ["veni,vidi=vici,", "2", "ーー"]


def test_the_name_may_be_left_out_only_where_one_character_is_meant(party):
    party.play("a: !skill Haste timing=minor\ngm: !as X set hp=5")
    assert (party("a: !get hp").room, get(party, "X", "hp")) == ("20", "5")
    assert "Haste" in party("a: !status A").room
    assert "needs FIELD" in party("a: !get B").room
    assert "needs SKILL" in party("a: !skill A timing=minor").room
    assert "needs NAME" in party("gm: !set hp=1").room
    party.play("a: !join A2")
    assert "needs NAME" in party("a: !set hp=1").room


@pytest.mark.parametrize("typed", ["Rat x2", "Rat 2x", "Rat ２体", "Rat×２"])
def test_copies_may_be_counted_in_several_ways(party, typed):
    assert party(f"gm: !npc {typed}").room == "Now at the table: Rat1, Rat2."


def test_a_newcomer_is_pointed_to_the_unclaimed_characters(table):
    table.play("gm: !ruleset laurentia\ngm: !demo\na: !claim Aria")
    assert table("b: !claim").room == "Which one: Bram, Cora? Type !claim Bram"
    assert "!claim Bram" in table("b: !join Bram").room
    assert "!claim" not in table("b: !join Aria").room


def test_help_explains_a_ruleset_or_a_field_by_name(party):
    assert "\n!pass: Put my turn off" in party.play("a: !help Laurentia").room
    assert party.play("a: !help 行動値").room.startswith("!set")


def test_a_japanese_table_reads_japanese_hints_and_switches(party):
    party.play("gm: !lang ja\ngm: !map 3x1")
    assert "行動値 のこと" in party.play("a: !変更 A 行動値値=3").room
    assert party.play("gm: !場所 B1 壁=はい").room == "B1：壁に設定"


def test_names_with_no_initial_get_letters_on_the_map(table):
    table.play("gm: !ruleset laurentia\ngm: !map 3x1\na: !join ミラ at=A1\nb: !join Ａｎｎ at=B1\ngm: !npc 鬼 at=C1")
    assert table("a: !map").room.splitlines()[1] == " 1 B A a"


def test_no_declines_a_window_but_never_ends_a_turn(party):
    party.play("b: !hold\ngm: !start")
    assert party("c: !no").refused
    party.play("b: !no")
    assert party("a: !no").refused
    assert up(party) == "A"


def test_pass_ends_a_turn_unless_the_ruleset_has_its_own(party):
    assert "!pass" not in party("a: !help done").room
    party.play("gm: !ruleset initiative yes\na: !join A init=2\nb: !join B init=1\ngm: !start")
    assert "B (b)" in party.play("a: !pass").room


def test_a_secret_field_is_called_secret_only_if_every_sheet_has_it(party):
    missing = party("a: !get X fang").room
    party.play("gm (dm): !set X fang=3")
    assert party("a: !get X fang").room == missing
    assert "direct chat" in party("gm: !get X agi").room
    assert party("a (dm): !get X agi").to("a") == "X's agi is secret."


def test_a_field_that_was_blank_is_reported_without_its_old_value(party):
    assert party.play("gm: !map 2x2\ngm: !place A1 note=mud").room == "A1: note mud"


def test_table_with_another_name_in_a_room_points_to_random_tables(fight):
    heard = fight("a: !table Weather")
    assert heard.refused
    assert "!tables" in heard.room


def test_an_edit_names_the_variable_that_is_missing(fight):
    assert "has no {STR}" in fight("a: !set A hp+={STR}").room


def test_the_gms_text_map_marks_who_is_hidden(fight):
    fight.play("gm: !map A1-Far\ngm (dm): !npc Ghost hidden=yes at=Far")
    assert "(Ghost)" in fight("gm (dm): !map").to("gm")


def test_a_command_that_a_ruleset_replaces_keeps_its_japanese_name(table):
    assert "!割り込み !次へ !終了" in table.play("gm: !lang ja\ngm: !ruleset initiative\ngm: !help").room


@pytest.mark.parametrize("typed", ["A Sir Bob", "A、「Sir Bob」", '"Sir Bob", a, A'])
def test_several_characters_are_claimed_at_once_or_not_at_all(party, typed):
    party.play('gm: !rename B "Sir Bob"\ngm: !assign A none\ngm: !assign "Sir Bob" none')
    assert party("e: !claim A C").refused
    assert party.play(f"e: !claim {typed}").room.count("is played by e") == 2


@pytest.mark.parametrize(("title", "name"), [("イニシアチブ表", "initiative"), ("蒼穹世界ローランシア", "laurentia")])
def test_a_ruleset_goes_by_the_title_that_the_list_shows(table, title, name):
    table.play(f"gm: !lang ja\ngm: !ルール {title}")
    assert table.peek().header.ruleset == name


def test_a_name_left_in_hiragana_gets_the_katakana_suggested(party):
    party.play("gm: !npc ミオ")
    assert "Did you mean ミオ?" in party("a: !status みお").room
