"""What the rules leave open, and the ways in which people really type."""

import pytest

JAMS = [f"{name.lower()}: !skill {name} Jam timing=interrupt" for name in "QR"]


def test_a_scene_of_four_needs_only_the_choices_and_the_turns(act):
    act("gm: !start", *[f"{player}: !stage" for player in "pqrs"])
    turns = [
        "p: !appear B S7",
        "p: !done",
        "q: !move B",
        "q: !done",
        "r: !check 運動 S9",
        "r: !done",
        "s: !research CA",
    ]
    assert "Scene 2" in act(*turns, "s: !done").room


def test_until_the_rl_lists_them_a_higher_rank_goes_first_and_holds_more(act):
    act("t: !join T ar=3 at=A", "gm: !start")
    assert (act.up, len(act.hand("T"))) == ("T", 5)
    act.refuses("p: !order P T", "Only the RL")
    assert "Turn order: S, Q, T, P, R" in act("gm: !order S,Q").room


@pytest.mark.parametrize(
    ("typed", "working"),
    [
        ("運動 ♠7", "運動: ♠7 + reason 7 = 14"),
        ("運動　スペード７", "運動: ♠7 + reason 7 = 14"),
        ("運動 スペードの 7", "運動: ♠7 + reason 7 = 14"),
        ("7s athletics", "athletics: ♠7 + reason 7 = 14"),
        ("♠️7", "check: ♠7 + reason 7 = 14"),
        ("運動＋白兵 ｓ７＋２", "運動+白兵: ♠7 + reason 7 + 2 = 16"),
        ("運動 + 白兵 S7 -1", "運動+白兵: ♠7 + reason 7 − 1 = 13"),
        ("運動 白兵 S7 + 2", "運動+白兵: ♠7 + reason 7 + 2 = 16"),
        ("運動+2段階移動+S7", "運動+2段階移動: ♠7 + reason 7 = 14"),
        ("Quick Draw+Mk-2 S7 bonus=3", "Quick Draw+Mk-2: ♠7 + reason 7 + 3 = 17"),
        ("C4 S7", "C4: ♠7 + reason 7 = 14"),
        ("JK=HK", "JK=♥K 10 + life 6 = 16"),
        ("melee ジョーカー（ハートK）", "JK=♥K 10 + life 6 = 16"),
        ("melee joker as HK", "JK=♥K 10 + life 6 = 16"),
        ("melee JK HK", "JK=♥K 10 + life 6 = 16"),
    ],
)
def test_a_play_is_read_however_it_is_typed(act, typed, working):
    act.open("p: !skill P C4", "gm (dm): !set P hand=S7,JK")
    assert working in act(f"p: !check {typed}").room


@pytest.mark.parametrize("line", ["research JK=HA", "attack Q JK=HA", "social Q JK=HA", "appear H JK=HA"])
def test_a_joker_needs_no_skill_before_it(act, line):
    act.open("gm (dm): !set P hand=JK")
    assert "JK=♥A" in act(f"p: !{line}").room


@pytest.mark.parametrize(
    ("typed", "because"),
    [("melee", "needs a card"), ("melee S14", "needs a card"), ("melee JK", "Say which"), ("S7 H10", "one card")],
)
def test_the_bot_never_picks_a_card(act, typed, because):
    act.open()
    act.refuses(f"p: !check {typed}", because)


def test_an_off_suit_card_is_confirmed_and_then_fails(act):
    act.open("p: !skill P 運動 suits=SH", "p: !skill P 白兵 suits=HC")
    assert "白兵 takes only ♣♥" in act("p: !check athletics+白兵 S7").room
    act("p: !no")
    assert len(act.hand("P")) == 4 and "major" in act.prompt
    assert "the check fails" in act("p: !check athletics+白兵 S7", "p: !yes").room
    assert (len(act.hand("P")), act.squares) == (3, 1) and "major" not in act.prompt


def test_a_confirmation_lapses_when_the_play_no_longer_fits(act):
    act.open("p: !skill P melee suits=H")
    act("p: !attack Q melee S7", "gm: !move B")
    act.refuses("p: !yes", "Nobody is asking you")


def test_the_rl_can_confirm_for_a_cast(act):
    act.open("p: !skill P melee suits=H")
    assert "!as P yes" in act("gm: !check melee S7").room
    assert "the check fails" in act("gm: !as P yes").room


def test_an_off_suit_reaction_takes_the_hit(act):
    act.open("q: !skill Q dodge suits=H")
    assert "P hits Q" in act("p: !attack Q melee C2", "q: !react dodge S8", "q: !yes").room


def test_the_cap_is_an_option_and_support_goes_on_top(act):
    act.open("gm: !option cap 20")
    assert "capped at 20, with support +3 = 23" in act("q: !support P 3", "p: !check melee DA").room
    act.refuses("p: !support P 3", "Support comes from others")


def test_support_for_the_major_just_made_counts_for_its_squares(act):
    act.open()
    assert "1 + check 2 = 3" in act("p: !check athletics H10", "q: !support P 4").room


def test_support_in_an_attack_counts_against_the_reaction(act):
    act.open()
    assert "P hits Q (16 against 15)" in act("p: !attack Q melee S7", "r: !support P 2", "q: !react dodge S8").room


@pytest.mark.parametrize(("card", "verdict"), [("H10", "Success"), ("DA", "Failure")])
def test_a_control_check_succeeds_on_a_card_no_higher_than_the_value(act, card, verdict):
    act.open("p: !set P life_control=10 mundane_control=10")
    assert verdict in act(f"p: !control {card}").room
    act.refuses("p: !control S7", "no reason_control on record")


@pytest.mark.parametrize(("card", "squares"), [("SA", 2), ("C4", 1)])
def test_an_interrupt_of_an_interrupt_survives_a_restart(act, card, squares):
    act.open(*JAMS)
    assert "▶ R (r) may cut in" in act("p: !check athletics S7", "q: !interrupt Jam S8").room
    act("@restart", f"r: !interrupt Jam {card}", "@restart")
    while "may cut in" in act.prompt:
        act(f"{act.up.lower()}: !done")
    assert (act.up, act.squares) == ("P", squares)


def test_a_cast_interrupts_a_check_once_and_never_its_own(act):
    act.open(*JAMS)
    act("p: !check athletics S7", "q: !interrupt Jam C3", "r: !done")
    act.refuses("q: !interrupt Jam HA", "already")
    act.refuses("p: !interrupt Jam DA", "its own check")


def test_a_hold_is_kept_for_a_check_while_others_walk_or_meet_an_event(act):
    act.open("gm (dm): !place B event=Ambush")
    assert "P moves" in act("r: !hold", "p: !move B").room
    assert "R (r) may cut in" in act("p: !event", "p: !done", "q: !check melee S8").room


def test_a_miracle_that_the_rl_lets_pass_leaves_the_movement_standing(act):
    act.open("q: !hold movement")
    assert "cuts in with the miracle Exodus" in act("p: !move B", "q: !miracle Exodus").room
    assert "P moves A → B" in act("q: !done").room
    assert "2 times" in act("q: !miracle exodus").room


def test_a_backstage_cast_may_meet_an_attack_on_itself_with_a_miracle(act):
    act.open(backstage="Q")
    act("p: !social Q rumour S7", "q: !miracle Alibi")
    assert "hits" not in act("gm: !cancel")
    assert act.up == "P"


def test_use_does_what_the_skills_timing_calls_for(act):
    act.open("q: !skill Q Parry timing=reaction", "q: !skill Q Exodus timing=miracle")
    assert "miracle Exodus" in act("p: !attack Q melee S7", "q: !use Exodus").room
    assert "Q fends P off" in act("q: !use Parry S8").room


def test_movement_that_has_begun_lapses_at_the_major(act):
    act.open("p: !set P style=kaze")
    assert "2 squares left (of 1 + Kaze 1 + check 2 − lapsed 1 = 3)" in act("p: !move B", "p: !check athletics DA").room


def test_more_than_one_way_is_a_question_and_a_name_wins_over_a_number(act):
    act.open('gm: !map A-B-D A-C-D A-2 "D-Old Town"', "p: !set P style=kaze")
    assert "Which way? !move B D / !move C D" in act("p: !move D").room
    act.refuses("p: !move D B", "A does not lead to D")
    assert "A → 2, with" in act("p: !move 2").room
    act("gm: !set P at=D")
    assert "D → Old Town" in act("p: !move old town").room


def test_a_grid_serves_as_a_map(act):
    act.open("gm: !map 3x3", "gm: !set P at=A1", "gm (dm): !place A2 event=Ambush")
    assert "Ambush" in act("p: !move A2", "p: !event").room


def test_a_long_way_across_a_grid_lists_only_a_few_routes(act):
    act.open("gm: !map 26x26", "gm: !set P at=A1")
    assert act("gm: !support P 500", "p: !check athletics S7", "p: !move Z26").room.count("!move") == 6


def test_a_weapons_range_can_be_on_record_and_the_farthest_has_no_end(act):
    act.open("p: !skill P Pistol range=近", "gm: !set S at=H")
    act.refuses("p: !attack R melee S7", "out of range 0")
    act.refuses("p: !attack S Pistol S7", "out of range 1")
    assert "P attacks S" in act("p: !attack S Rifle S7 range=超遠").room


def test_an_items_name_may_hold_spaces(act):
    act.open('gm: !set P items="Memory chip"')
    assert "P hands Memory chip to Q" in act("p: !give Q memory chip C2", "q: !yes").room


def test_an_offer_can_be_taken_back_and_a_skipped_one_is_declined(act):
    act.open()
    act("p: !give Q Key C2", "p: !cancel", "p: !give Q Key C2", "gm: !next")
    assert (act.get("Q", "items"), len(act.hand("P"))) == ("Photo", 4)


def test_a_groups_name_may_hold_spaces_and_skills_may_follow(act):
    events = [f'gm (dm): !place {place} event=Job group="Big Job"' for place in "AF"]
    act.open(*events, "q: !skill Q Net suits=S bonus=1")
    heard = act("p: !event", "p: !done", "q: !research big job Net S8")
    assert "with Net: ♠8 + reason 7 + 1" in heard.room and "Big Job points to: F" in heard.to("q")


def test_an_event_left_uncleared_can_be_cleared_later_and_then_happens_no_more(act):
    act.open("gm (dm): !place A event=Ambush hint=North")
    act("p: !event", "p: !done")
    assert "North" in act("gm (dm): !place A cleared=yes").to("p")
    assert "Nothing happens" in act("q: !event").room


def test_a_guest_takes_a_turn_when_given_one_and_plays_from_the_rls_hand(act):
    act.open("gm: !npc Thug life=5 at=A", "gm (dm): !hand H5,H6")
    act("gm: !as Thug stage")
    act.turn_of("Thug")
    assert "The RL's hand: ♥6" in act("gm: !attack P melee H5").to("gm")
    assert act("p: !done", "gm: !done").to("gm").count(",") == 3


def test_the_only_guest_needs_no_naming(act):
    act.open("gm: !npc Thug at=A")
    assert "Thug is on stage" in act("gm: !stage").room


def test_now_lists_what_the_wait_takes(act):
    act(JAMS[0], "gm: !start")
    assert "You can type: !stage, !backstage" in act("p: !now").room
    act.choose()
    assert "You can type: !interrupt, !support" in act("p: !check melee S7", "q: !now").room


def test_someone_who_joins_in_a_scene_is_dealt_in(act):
    act.open()
    assert act("t: !join T at=A").to("t").count(",") == 3
    act.turn_of("T")
    assert act.squares == 1


def test_the_act_ends_when_the_rl_says_and_the_cards_go_back(act):
    act.open(backstage="Q")
    act("gm: !end")
    assert (act.hand("P"), act.get("Q", "backstage")) == ([], "no")
    act.refuses("p: !stage", "No scene is running")


def test_too_many_minors_are_refused(act):
    act.refuses("gm: !set P minors=10", "from 0 to 9")
