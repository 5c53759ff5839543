"""The numbers in the names are those of the clauses of the progress scene: its order, and 登場判定."""

import pytest

SHORTCUT, JAM = "p: !skill P Shortcut timing=appear", "q: !skill Q Jam timing=interrupt"


def test_01_the_scene_opens_with_everybody_choosing(act):
    assert "P (p): !stage or !backstage?" in act("gm: !start").room
    act("p: !stage", "q: !stage", "r: !backstage")
    act.refuses("p: !move B", "!stage or !backstage?")
    assert "P (p) is up" in act("s: !stage").room


def test_02_a_shared_setup_follows(act):
    heard = act.open("p: !skill P Ready timing=setup", "r: !skill R Ready timing=setup", backstage="R")
    assert "Setup process: waiting for P (p), R (r)" in heard.room


def test_03_then_one_initiative_for_the_whole_scene(act):
    act.open("q: !skill Q Ready timing=setup", "q: !skill Q Haste timing=initiative")
    assert "Initiative process" in act("q: !done").room
    assert "P (p) is up" in act("q: !done").room
    assert "Q (q) is up" in act("p: !done").room


def test_04_on_stage_casts_take_turns_earliest_first(act):
    act.open("gm: !order S P R Q")
    act.refuses("p: !move B", "S (s) is up")
    assert [act(f"{player}: !done").room[2] for player in "spr"] == ["P", "R", "Q"]


def test_05_a_turn_runs_entry_then_actions_then_the_event(act):
    act.open("gm (dm): !place D event=Ambush")
    act("p: !appear C S7", "p: !move D")
    act.refuses("p: !appear A DA", "before anything else")
    act("p: !event", "gm: !clear")
    act.refuses("p: !check melee DA", "which comes last")


def test_06_backstage_turns_come_after_all_on_stage(act):
    assert "Q (q) is up" in act.open(backstage="PR").room
    assert [act(f"{player}: !done").room[2] for player in "qsp"] == ["S", "P", "R"]


@pytest.mark.parametrize("line", ["move B", "dash C2", "minor Hide", "appear C S7", "event", "give Q Key"])
def test_07_a_backstage_turn_is_only_a_check(act, line):
    assert "P (p) is up: one check" in act.open(backstage="PQRS").room
    act.refuses(f"p: !{line}", "P is backstage")


def test_08_a_shared_check_process_follows_the_backstage_turns(act):
    act.open("p: !skill P Audit timing=check", "s: !skill S Audit timing=check", backstage="S")
    assert "Check process: waiting for P (p), S (s)" in act("p: !done", "q: !done", "r: !done", "s: !done").room


def test_09_then_a_shared_cleanup(act):
    act.open("p: !skill P Mend timing=cleanup", "q: !skill Q Audit timing=check")
    assert "Check process" in act(*["gm: !next"] * 4).room
    assert "Cleanup process: waiting for P (p)" in act("q: !done").room


def test_10_the_scene_ends_when_everybody_has_been_processed(act):
    act.open()
    assert ["Scene 2" in act(f"{player}: !done") for player in "pqrs"] == [False, False, False, True]
    assert "!stage or !backstage?" in act.prompt


def test_11_the_choice_holds_for_that_scene(act):
    act.open(backstage="Q")
    act.refuses("q: !stage", "holds for that scene")
    act.refuses("p: !backstage", "holds for that scene")
    act.next_scene()
    assert act.get("Q", "backstage") == "no"


def test_12_choices_are_made_one_at_a_time_in_order(act):
    act("gm: !order R Q P S", "gm: !start")
    act.refuses("p: !stage", "in turn order")
    assert [act(f"{player}: !stage").room.splitlines()[1][2] for player in "rqp"] == ["Q", "P", "S"]


def test_13_backstage_takes_effect_at_once(act):
    act("gm: !start", "p: !backstage")
    assert "A: ▶Q" in act("q: !map").room.splitlines()


def test_14_combat_is_mixed_into_a_scene_that_has_all_four_processes(act):
    timings = ["setup", "initiative", "check", "cleanup"]
    heard = [act.open(*[f"p: !skill P Art{timing} timing={timing}" for timing in timings]), act("p: !done")]
    assert "P hits Q" in act("p: !done", "p: !attack Q melee S7", "q: !done")
    heard += [act(*["gm: !next"] * 4), act("p: !done")]
    assert [each.room.splitlines()[-1].split()[1].lower() for each in heard] == timings


@pytest.mark.parametrize("timing", ["setup", "initiative", "check", "cleanup"])
def test_15_what_is_timed_to_a_process_is_usable_in_it_alone(act, timing):
    act.open(f"p: !skill P Art timing={timing}")
    while "process" not in act.prompt:
        act("gm: !next")
    assert "P uses Art" in act("p: !use Art").room
    assert "♠7 + reason 7 = 14" in act("p: !use Art S7").room
    while "P (p) is up" not in act.prompt:
        act("gm: !next")
    act.refuses("p: !use Art", f'timing "{timing}"')


def test_16_the_entry_check_is_optional(act):
    act.open()
    assert "P moves A → B" in act("p: !move B").room
    assert len(act.hand("P")) == 4


def test_17_without_it_a_cast_is_where_it_was(act):
    act.open()
    act("p: !move B")
    act.next_scene()
    assert act.get("P", "at") == "B"


def test_18_with_it_a_cast_goes_to_any_place(act):
    act.open()
    act("p: !appear H DA")
    assert (act.get("P", "at"), act.squares) == ("H", 1)


@pytest.mark.parametrize(("place", "target"), [("A", 10), ("B", 11), ("H", 12), ("F", 14)])
def test_19_the_target_is_ten_plus_the_shortest_distance(act, place, target):
    act.open("gm: !map A-B-C-D-E-F-G-H B-H")
    assert f"target {target} " in act(f"p: !appear {place} S7").room


def test_20_the_rl_names_the_society(act):
    act.open("gm: !place E society=ストリート")
    act.refuses("p: !appear E S7 社会：企業", "E calls for society:ストリート")
    assert "appears at E" in act("p: !appear E S7 〈社会：ストリート〉").room


@pytest.mark.parametrize("skill", ["社会：Ｎ◎ＶＡ", "society:nova"])
def test_21_the_citys_own_society_stands_in_without_penalty(act, skill):
    act.open("gm: !place E society=Street")
    assert "Success against target 14" in act(f"p: !appear E S7 {skill}").room


def test_22_a_skill_may_interrupt_it(act):
    act.open(JAM)
    assert "Q (q) may cut in" in act("p: !appear E S7").room
    assert "P stays at A" in act("q: !interrupt Jam S8").room


def test_23_a_failure_leaves_the_position_and_the_turn(act):
    act.open()
    act("p: !appear F S7")
    assert act.get("P", "at") == "A"
    assert act.prompt.endswith("1 square, minor, major.")


def test_24_its_card_is_not_replenished_at_once(act):
    act.open()
    act("p: !appear E S7", "p: !move F")
    assert act.hand("P") == ["♥10", "♦A", "♣2"]
    act("p: !done")
    assert len(act.hand("P")) == 4


def test_25_an_entry_skill_lowers_the_target_by_five(act):
    act.open(SHORTCUT)
    assert "Success against target 12" in act("p: !appear H S7 Shortcut").room


def test_26_the_skill_keeps_its_own_effect(act):
    act.open(SHORTCUT + " bonus=2")
    heard = act("p: !appear H S7 Shortcut").room
    assert "+ 2 = 16" in heard and "target 12" in heard and "also gets the effect of Shortcut" in heard


def test_27_entry_skills_do_not_stack(act):
    act.open(SHORTCUT, "p: !skill P Backdoor timing=appear")
    assert "Failure against target 12" in act("p: !appear H C2 Shortcut+Backdoor").room
