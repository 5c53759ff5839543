"""Hands, events, and a team's research, hints and items."""

import pytest

TEAMS = ["gm: !set P team=Red", "gm: !set R team=Red", "gm: !set Q team=Blue"]
SNIPER = "gm (dm): !npc Sniper hidden=yes life=5 at=A"


def test_a_hand_goes_to_its_player_alone(act):
    act.open(*TEAMS)
    assert act("p: !hand").audiences == {"p"}
    assert "♥10" not in act("p: !check melee S7").room
    for line in ("p: !get P hand", "r (dm): !get P hand", "r (dm): !as P hand"):
        assert "♥10" not in act.refuses(line, "")
    assert "3 cards" in act("q: !status P").room


@pytest.mark.parametrize("line", ["check melee S2", "dash S2", "give Q Key S2", "appear C S2", "give Q Sword"])
def test_what_one_does_not_hold_is_said_in_private(act, line):
    act.open()
    assert act.refuses(f"p: !{line}", " no ").audiences == {"p"}


def test_looking_for_an_event_costs_the_turn_whether_or_not_one_is_there(act):
    act.open("gm (dm): !place B event=Ambush")
    act("p: !event")
    act.refuses("p: !move B", "has stopped")
    act.refuses("p: !undo", "only the RL")


def test_asking_for_an_item_does_not_tell_whether_it_is_held(act):
    act.open()
    held = repr(act("p: !take Q Photo"))
    assert repr(act("q: !no", "p: !take Q Sword")) == held.replace("Photo", "Sword")
    heard = act("q: !yes")
    assert "falls through" in heard.room and "Photo" not in heard.room + heard.to("p")
    assert "the free exchange" in act("p: !take Q Photo").room


def test_an_item_offered_in_private_is_named_only_to_the_two_teams(act):
    act.open(*TEAMS)
    for heard in (act("p (dm): !give Q Key"), act("q: !yes")):
        assert {name for name in heard.audiences if "Key" in heard.to(name)} == {"gm", "p", "q", "r"}


def test_a_team_shares_research_hints_and_items(act):
    act.open(*TEAMS, "gm (dm): !place F event=Vault", "gm (dm): !place A event=Ambush hint=North")
    assert act("p: !event", "gm: !clear").audiences == {"room", "gm", "p", "r"}
    act("p: !done", "q: !done")
    assert act("r: !research SA").audiences == {"room", "gm", "p", "r"}
    for speaker, knows in [("p (dm)", True), ("r (dm)", True), ("q (dm)", False), ("s (dm)", False), ("p", False)]:
        seen = "".join(repr(act(f"{speaker}: !{query}")) for query in ("status", "status P", "log"))
        assert ["North" in seen, "to: F" in seen, "Gun" in seen] == [knows] * 3


def test_nobody_joins_a_team_unasked_once_play_has_started(act):
    act.open(*TEAMS)
    act.refuses("q: !set Q team=Red", "only the RL")
    act("q: !join Spy team=Red")
    assert "Gun" not in act("q (dm): !status P")


def test_guessing_a_groups_name_tells_nothing(act):
    act.open("gm (dm): !place F event=Vault group=Heist")
    right = act("p: !research Heist DA")
    act("gm: !undo")
    assert repr(act("p: !research Picnic DA")) == repr(right)


def test_a_guest_handed_to_a_player_gets_its_own_hand_and_not_the_rls(act):
    act.open("gm: !npc Thug at=A")
    assert act("gm: !assign Thug t").to("t").startswith("Thug's hand: ")
    act("gm (dm): !set Thug hand=H5", "p: !attack Thug melee S7")
    for line in ("t: !react dodge S2", "t: !as Thug hand"):
        assert act.table(line).to("t").endswith("Thug's hand: ♥5")


def test_a_guests_working_is_the_rls(act):
    act.open("gm (dm): !npc Thug life=5 life_control=13 at=A", "gm (dm): !hand H5,H6")
    heard = act("p: !attack Thug melee S7", "gm: !react dodge H5")
    assert "♥5, for 10" in heard.room and "life" not in heard.room and "♥5 + life 5 = 10" in heard.to("gm")
    assert "life_control ?. Success" in act("gm: !control H6").room


def test_a_hidden_guests_skills_keep_nobody_waiting(act):
    act.open(
        SNIPER, *[f"gm (dm): !skill Sniper {timing} timing={timing}" for timing in ("setup", "interrupt", "miracle")]
    )
    assert act("p: !move B").room.startswith("P moves")
    assert "P (p) is up" in act("p: !check melee S7").room


def test_a_hidden_guest_attacks_as_someone(act):
    act.open(SNIPER, "gm (dm): !hand H5,H6")
    assert "someone attacks Q" in act("gm (dm): !as Sniper attack Q rifle H5").room
    assert "someone hits Q" in act("q: !done").room
    assert "Sniper" not in act("q (dm): !log")
    act.refuses("gm (dm): !as Sniper event", "played in the open")


def test_two_hidden_guests_do_not_make_the_table_wait_for_each_other(act):
    act.open("gm (dm): !npc Spy x4 hidden=yes at=B items=Film", "gm (dm): !hand D5,D3,D4,D6")
    act("gm (dm): !skill Spy3 dodge suits=H", "gm (dm): !as Spy1 stage")
    before = act.prompt, act("p (dm): !log").to("p")
    for line, words in [
        ("as Spy1 attack Spy2,Spy3,Spy4 gun D5", "Spy2 (RL): Spy1 attacks with 5"),
        ("react dodge D3 bonus=3", "Spy2 fends Spy1 off (5 against 6)"),
        ("as Spy3 react dodge D4", "off-suit"),
        ("yes", "Spy1 hits Spy3 (5, unopposed)"),
        ("no", "Spy1 hits Spy4 (5, unopposed)"),
        ("as Spy1 take Spy2 Gun", "Do you agree"),
        ("yes", "falls through"),
        ("as Spy1 give Spy2 Film", "Do you agree"),
        ("yes", "Spy1 hands Film to Spy2"),
    ]:
        heard = act(f"gm (dm): !{line}")
        assert heard.audiences == {"gm"} and words in heard
        assert (act.prompt, act("p (dm): !log").to("p")) == before
    assert act.get("Spy2", "items") == "Film, Film"


def test_a_hidden_guest_that_the_table_waits_for_attacks_another_unheard(act):
    act.open("gm (dm): !npc Spy x2 hidden=yes at=B", "gm (dm): !hand D2", "gm (dm): !order P Spy1 Q R S")
    act("gm (dm): !as Spy1 hold", "p: !done")
    for line, words in [("as Spy1 social Spy2 rumour D2", "Spy2"), ("as Spy2 done", "Spy1 hits Spy2")]:
        heard = act(f"gm (dm): !{line}")
        assert heard.audiences == {"gm"} and words in heard


def test_the_room_hears_a_new_order_only_if_it_differs_for_them(act):
    act("gm (dm): !npc Spy hidden=yes")
    heard = act("gm (dm): !order P Spy Q R S")
    assert (heard.room, heard.to("gm")) == ("", "Turn order: P, Spy, Q, R, S")
    assert act("gm (dm): !order Q Spy P R S").room == "Turn order: Q, P, R, S"
