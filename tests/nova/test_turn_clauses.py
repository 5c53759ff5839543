"""The numbers in the names are those of the clauses of the progress scene: what a turn allows."""

import pytest

KAZE, NITRO = "p: !set P style=kaze", "p: !skill P Nitro twostep=yes"
JAM = "q: !skill Q Jam timing=interrupt"
HEIST = [f"gm (dm): !place {place} event=Job{place} group=Heist" for place in "AFDG"]


@pytest.mark.parametrize("order", ["mce", "mec", "cme", "cem", "emc", "ecm"])
def test_28_three_activities_each_once_in_any_order(act, order):
    lines = {"m": "p: !move B", "c": "p: !check melee S7", "e": "p: !give Q Key\nq: !yes"}
    act.open()
    act(*[lines[activity] for activity in order])
    act.refuses("p: !move C", "but P has 0 squares left")
    act.refuses("p: !check melee DA", "taken the major")
    act.refuses("p: !give Q Deck", "The free exchange is used")


def test_29_movement_is_one_square(act):
    act.open()
    act.refuses("p: !move C", "That takes 2 squares")
    act("p: !move 1")
    assert (act.get("P", "at"), act.squares) == ("B", 0)


@pytest.mark.parametrize("style", ["kaze", "Kaze", "カゼ", "ｶｾﾞ", "フェイト,カゼ◎●", "カゼ=カゼ"])
def test_30_a_kaze_has_one_more(act, style):
    act.open(f"p: !set P style={style}")
    assert act.squares == 2


def test_31_a_kaze_needs_no_vehicle(act):
    act.open(KAZE, "gm: !set P items=none")
    assert "A → B → C, with 0 squares left (of 1 + Kaze 1 = 2)" in act("p: !move C").room


def test_32_giving_up_the_major_is_one_more(act):
    act.open()
    act("p: !dash C2")
    assert act.squares == 2
    act.refuses("p: !check melee S7", "gave up the major")
    act("p: !done", "q: !check melee S8")
    act.refuses("q: !dash C3", "taken the major")


def test_33_it_costs_a_discard(act):
    act.open()
    act.refuses("p: !dash", "costs a discard")
    act.refuses("p: !dash C9", "You have no ♣9")
    act("p: !dash C2")
    assert act.hand("P") == ["♠7", "♥10", "♦A"]


def test_34_only_a_miracle_interrupts_movement(act):
    act.open(JAM, "r: !skill R Exodus timing=miracle")
    assert "▶ R (r) may cut into the movement" in act("p: !move B").room
    act.refuses("q: !interrupt Jam S8", "Only a miracle")
    act.refuses("q: !use Jam S8", "Only a miracle")
    act("r: !miracle Exodus", "gm: !cancel")
    assert (act.get("P", "at"), act.up, act.squares) == ("A", "P", 0)


@pytest.mark.parametrize("line", ["check melee DA", "attack Q melee DA", "social Q rumour DA", "research DA"])
def test_35_the_check_is_one_major(act, line):
    act.open()
    act("p: !check melee S7")
    act.refuses(f"p: !{line}", "taken the major")


def test_36_one_minor_may_accompany_it(act):
    act.open()
    act("p: !minor Draw a gun", "p: !check melee S7")
    act.refuses("p: !minor Aim", "taken the minor")


@pytest.mark.parametrize("combo", ["白兵+運動", "drive+shooting", "〈操縦：バイク〉〈射撃〉", "運動+操縦+白兵"])
def test_37_a_combo_with_athletics_or_drive_is_one_square(act, combo):
    act.open()
    assert "1 + check 1 = 2" in act(f"p: !check {combo} DA").room


@pytest.mark.parametrize(("play", "squares"), [("運動 C2", 0), ("drive S7", 1), ("操縦 DA", 2), ("運動+drive DA", 2)])
def test_38_alone_they_give_the_tens_digit(act, play, squares):
    act.open()
    act(f"p: !check {play}")
    assert act.squares == 1 + squares


def test_39_a_two_step_skill_does_not_spoil_alone(act):
    act.open(NITRO)
    assert "check 2" in act("p: !check drive+Nitro DA").room


@pytest.mark.parametrize(("combo", "squares"), [("drive+Nitro", 4), ("melee+drive+Nitro", 3), ("melee+Nitro", 1)])
def test_40_two_step_adds_one_to_either_kind_of_check(act, combo, squares):
    act.open(NITRO)
    act(f"p: !check {combo} DA")
    assert act.squares == squares


def test_41_two_step_sources_do_not_stack(act):
    act.open(NITRO, "p: !skill P Booster twostep=yes")
    assert "check 2 + two-step 1 = 4" in act("p: !check drive+Nitro+Booster DA").room


@pytest.mark.parametrize("line", ["attack Q melee S7", "attack S shooting S7 range=2", "social S rumour S7"])
def test_42_the_major_may_be_any_attack(act, line):
    act.open()
    assert "!react SKILL CARD" in act(f"p: !{line}").room
    assert "P hits" in act("gm: !next").room
    assert "major" not in act.prompt


def test_43_research_reveals_where_events_occur(act):
    act.open("gm (dm): !place F event=Ambush")
    assert "points to: F" in act("p: !research DA").to("p")
    assert "F: (an event)" in act("p (dm): !map").to("p")


@pytest.mark.parametrize(("card", "found"), [("C3", "nothing. It takes 10."), ("S8", "to: F"), ("HA", "to: F, D")])
def test_44_a_known_group_gives_the_tens_digit(act, card, found):
    act.open(*HEIST)
    act("p: !event", "p: !done")
    assert found in act(f"q: !research Heist {card}").to("gm").splitlines()[0][-len(found) :]


@pytest.mark.parametrize(("bonus", "found"), [(5, "It takes 20."), (6, "to: A"), (11, "to: A")])
def test_45_an_unknown_group_gives_one_place_on_twenty(act, bonus, found):
    act.open(*HEIST)
    assert act(f"p: !research Heist S7 +{bonus}").to("gm").endswith(found)


def test_46_clearing_an_event_gives_a_hint(act):
    act.open(*HEIST, 'gm (dm): !place A hint="Try the docks"')
    assert "docks" not in act("p: !event")
    assert "Try the docks" in act("gm: !clear").to("p")


def test_46_for_a_flag_event_the_hint_concerns_those_tied_to_the_flag(act):
    act.open(*HEIST, "gm (dm): !place A flag=Alarm", "gm (dm): !place G flag=Alarm")
    assert "Related events are at G." in act("p: !event", "gm: !clear").to("gm")
    assert "Go north" in act('gm (dm): !place A hint="Go north"').to("p")


@pytest.mark.parametrize(("card", "squares"), [("C3", 2), ("S8", 1)])
def test_47_a_skill_may_interrupt_the_check(act, card, squares):
    act.open(JAM)
    act("p: !check athletics S7", f"q: !interrupt Jam {card}")
    assert act.squares == squares


@pytest.mark.parametrize("other", "QRS")
def test_48_one_item_with_anyone_on_the_route(act, other):
    act.open(KAZE)
    act.refuses("p: !give S Key", "is not on it")
    act("p: !move C", "p: !check melee S7", f"p: !give {other} Key", f"{other.lower()}: !yes")
    assert "Key" in act.get(other, "items")
    act.refuses(f"p: !give {other} Deck", "The free exchange is used")


def test_49_an_exchange_is_a_give_or_a_take(act):
    act.open()
    act("p: !take Q photo", "q: !yes")
    assert (act.get("P", "items"), act.get("Q", "items")) == ("Key, Deck, Gun, Map, Photo", "none")


@pytest.mark.parametrize("offer", ["give Q Key", "take Q Photo"])
def test_50_both_players_must_agree(act, offer):
    act.open()
    act(f"p: !{offer}")
    for player in "pr":
        act.refuses(f"{player}: !yes", "Nobody is asking you")
    act("q: !no")
    assert (act.get("P", "items"), act.get("Q", "items")) == ("Key, Deck, Gun, Map", "Photo")


def test_51_each_minor_before_the_major_buys_one_more(act):
    act.open("gm: !set P minors=2")
    for item in ("Key", "Deck", "Gun"):
        act(f"p: !give Q {item}", "q: !yes")
    act.refuses("p: !give Q Map", "takes a minor before the major")
    act("p: !done", "q: !give P Key", "p: !yes", "q: !check melee S8", "q: !minor Rummage")
    act.refuses("q: !give P Deck", "takes a minor before the major")


def test_52_only_where_the_minor_is_taken(act):
    act.open()
    act("p: !give Q Key", "q: !yes", "p: !minor Rummage", "p: !move B")
    act.refuses("p: !give R Deck", "at the place where it is taken")
    act.refuses("p: !give Q Deck", "at the place where it is taken")


def test_53_a_discard_buys_just_one(act):
    act.open()
    act("p: !give Q Key C2", "q: !yes")
    assert act.hand("P") == ["♠7", "♥10", "♦A"]
    act.refuses("p: !give Q Deck S7", "just one exchange")
    assert "the free exchange" in act("p: !give Q Deck").room


def test_54_the_event_where_the_cast_stops_may_be_triggered(act):
    act.open(KAZE, "gm (dm): !place B event=Ambush", "gm (dm): !place C event=Vault")
    assert "Ambush" not in act("p: !move C")
    assert "triggers an event at C: Vault" in act("p: !event").room


def test_55_the_rl_runs_each_event_with_whatever_checks_it_needs(act):
    act.open("gm (dm): !place A event=Ambush", "gm: !npc Thug life=5 at=A", "gm (dm): !hand H5,H6")
    act("p: !event", "p: !check perception S7 target=12", "q: !check perception S8")
    assert "P fends Thug off" in act("gm: !attack P melee H5", "p: !react dodge H10").room
    act("gm: !next")
    assert act.get("A", "cleared") == "no"


def test_56_only_social_combat_reaches_backstage(act):
    act.open(backstage="Q")
    act.refuses("p: !attack Q melee S7 range=4", "only social combat reaches")
    assert "P hits Q" in act("p: !social Q rumour S7", "q: !done").room


@pytest.mark.parametrize("target", "QS")
def test_57_backstage_casts_wage_social_combat_on_anyone(act, target):
    act.open(backstage="PQ")
    act.turn_of("P")
    assert f"P hits {target}" in act(f"p: !social {target} rumour S7", "gm: !next").room


def test_58_they_cannot_otherwise_attack(act):
    act.open(backstage="P")
    act.turn_of("P")
    act.refuses("p: !attack Q melee S7 range=4", "the only attack is social combat")


@pytest.mark.parametrize("line", ["interrupt Jam S8", "support P 2", "miracle Exodus"])
def test_59_they_cannot_cut_into_the_stage(act, line):
    act.open(JAM, "r: !hold interrupt", backstage="Q")
    assert "▶ R (r) may cut in" in act("p: !check melee S7").room
    act.refuses(f"q: !{line}", "cannot cut into what happens on stage")


def test_60_they_get_one_check_of_a_kind_allowed_backstage(act):
    act.open("p: !skill P melee stage_only=yes", backstage="PQRS")
    act.refuses("p: !check melee S7", "not a check that is allowed backstage")
    assert "squares" not in act("p: !check athletics S7")
    act.refuses("p: !social Q rumour DA", "one check a turn")


def test_61_on_their_return_any_society_against_ten_places_them_anywhere(act):
    act.open("gm: !place H society=Street", backstage="P")
    act.next_scene()
    assert "Success against target 10" in act("p: !appear H C2 society:Army +3").room
    assert act.get("P", "at") == "H"
