"""What people type without having read the manual, and their slips."""

import pytest


@pytest.mark.parametrize(
    "words", ["Q Old Key", 'Q "Old Key"', "Q 「old key」", "Old Key Q", "Old Key to Q", '"Old Key" to Q C2']
)
def test_an_exchange_names_the_partner_first_or_last(act, words):
    act.open('gm: !set P items="Old Key"')
    act(f"p: !give {words}", "q: !yes")
    assert act.get("Q", "items") == "Photo, Old Key"
    assert len(act.hand("P")) == 4 - words.endswith("C2")


def test_names_in_an_exchange_may_hold_spaces_or_look_like_cards(act):
    act.open('gm: !npc "Big Cop" at=A items=C4')
    act.refuses("p: !take Gib C4", 'nobody called "Gib"')
    act("p: !take C4 from Big Cop", "gm: !yes")
    assert "Big Cop (with the minor)" in act("p: !give Big Cop C4").room


def test_a_move_may_say_to(act):
    act.open()
    act("p: !move to B")
    assert act.get("P", "at") == "B"


@pytest.mark.parametrize("comment", ["over the wall", "走って、逃げる"])
def test_a_comment_after_the_card_does_not_spoil_a_check_of_athletics_alone(act, comment):
    act.open()
    act(f"p: !check athletics DA {comment}")
    assert act.squares == 1 + 2


@pytest.mark.parametrize("more", ["+Power Strike", "Power Strike", "feint+Power Strike"])
def test_a_combo_may_go_on_after_the_card(act, more):
    act.open('p: !skill P "Power Strike" bonus=2')
    assert "+ 2 = 16" in act(f"p: !check melee S7 {more}").room


@pytest.mark.parametrize(
    ("line", "because"),
    [
        ("check athletics S7 12", "+12, and a number to beat as target=12"),
        ("check athletics S7 taget=12", '"taget=12" does not belong'),
        ("check athletics taget=12 S7", '"taget=12" does not belong'),
        ("attack Q gun S7 rnage=2", '"rnage=2" does not belong'),
    ],
)
def test_a_stray_value_is_never_taken_for_a_skill(act, line, because):
    act.open()
    act.refuses(f"p: !{line}", because)


@pytest.mark.parametrize(("enough", "short"), [("2", "1"), ("中", "近"), ("２", "至近"), ("middle", "near")])
def test_a_range_may_follow_the_card(act, enough, short):
    act.open()
    act.refuses(f"p: !attack S gun S7 {short}", "out of range")
    assert "P attacks S with gun:" in act(f"p: !attack S gun S7 {enough}").room


def test_a_spent_major_is_named_before_the_range(act):
    act.open()
    act("p: !check melee S7")
    act.refuses("p: !attack S gun H10", "has taken the major")


@pytest.mark.parametrize(
    ("typed", "timing"),
    [
        ("登場", "appear"),
        ("entry", "appear"),
        ("セットアッププロセス", "setup"),
        ("イニシアティブ", "initiative"),
        ("クリーンナップ", "cleanup"),
        ("メジャーアクション", "major"),
        ("リアクション", "reaction"),
        ("Reaction", "reaction"),
        ('"minor action"', "minor"),
    ],
)
def test_a_timing_is_read_as_sheets_write_it(act, typed, timing):
    assert f"(timing {timing})" in act(f"p: !skill P Trick timing={typed}").room


def test_a_skill_that_is_always_on_goes_in_any_check(act):
    act.open("p: !skill P Keen timing=常時 bonus=1")
    assert "= 15" in act("p: !check melee+Keen S7").room
    act.refuses("p: !skill P Keen timing=soon", "not a timing")


def test_a_slip_in_a_known_groups_name_does_not_waste_the_research(act):
    act.open("gm (dm): !place A event=Crash group=Courier", "gm (dm): !place F event=Vault group=Courier2")
    act("p: !event", "p: !done")
    act.refuses("q: !research Corier HA", "Did you mean Courier?")
    assert "points to: F" in act("q: !research Courier2 HA").to("q")


def test_a_change_of_mind_about_the_stage_is_told_the_rule(act):
    act("gm: !start", "p: !stage")
    act.refuses("p: !backstage", "chosen once")
    act.refuses("r: !backstage", "in turn order")
    act("p: !undo", "p: !非登場")
    assert act.get("P", "backstage") == "yes"


def test_cutting_into_a_move_that_did_not_wait_is_told_the_rule(act):
    act.open()
    act("p: !move B")
    act.refuses("q: !interrupt Jam S8", "Only a miracle")


def test_help_lists_commands_in_the_order_of_play_and_hides_no_general_one(act):
    assert "!stage !backstage !appear !move" in act("p: !help").room
    assert act("p: !help 表").room.startswith("!tables")


@pytest.mark.parametrize("word", ["no", "いいえ", "pass", "done"])
@pytest.mark.parametrize(
    ("timing", "line", "outcome"),
    [
        ("none", "attack Q gun S7", "P hits Q"),
        ("interrupt", "appear B S7", "P appears at B"),
        ("miracle", "move B", "P moves A → B"),
    ],
)
def test_any_word_for_no_declines_to_answer(act, word, timing, line, outcome):
    act.open(f"q: !skill Q Trick timing={timing}")
    assert outcome not in act(f"p: !{line}")
    assert outcome not in act.table(f"r: !{word}")
    assert outcome in act(f"q: !{word}").room
    assert act.up == "P"


def test_no_passes_a_process_but_never_ends_a_turn(act):
    act.open("q: !skill Q Ready timing=setup")
    act("q: !no")
    act.refuses("p: !no", "")
    assert act.up == "P"


@pytest.mark.parametrize(
    ("typed", "item", "holder"),
    [("渡す Qに Keyを", "Key", "Q"), ("渡す Keyを Qに", "Key", "Q"), ("貰う Qから Photoを", "Photo", "P")],
)
def test_an_exchange_may_have_japanese_particles(act, typed, item, holder):
    act.open()
    act(f"p: !{typed}", "q: !yes")
    assert item in act.get(holder, "items")


def test_a_place_and_a_target_may_have_japanese_particles(act):
    act.open()
    assert "P attacks R" in act("p: !移動 Bへ", "p: !攻撃 Rを 白兵 S7").room


@pytest.mark.parametrize(("typed", "meant"), [("atheltics", "athletics"), ("drive+Nitor", "Nitro"), ("melee", None)])
def test_a_misspelt_skill_is_pointed_out_and_can_be_undone(act, typed, meant):
    act.open("p: !skill P Nitro twostep=yes")
    heard = act(f"p: !check {typed} S7")
    assert f"If you meant {meant}," in heard.room if meant else "If you meant" not in heard
    act("p: !undo")
    assert "♠7" in act.hand("P")
