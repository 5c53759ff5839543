"""The GM can overrule whatever the bot has decided."""

import pytest

from support.grail import War


def test_the_gm_can_begin_a_trail_that_works_like_any_other():
    war = War("gm: !set Assassin concealment=9")
    heard = war.play("gm: !trail Blue Red 2")
    assert "You track Red through turn 2.\nTracked to Temple: Assassin (Red)." in heard.to("alice")
    assert "Saber, search: 7" in heard.to("gm") and not heard.room and not heard.to("bob")
    war.ambush()
    assert "the ambush fails automatically" in war.read("alice")


@pytest.mark.parametrize(("value", "outcome"), [(4, "You are still tracked"), (3, "You are no longer tracked")])
def test_the_gm_can_say_what_a_shake_must_beat(value, outcome):
    war = War("gm: !set Saber concealment=4")
    war.play(f"gm: !trail Red Blue 9 {value}\ngm: !trail Red Blue 5")
    war.next_turn().play("alice: !as Saber shake")
    war.next_turn()
    assert outcome in war.read("alice")


def test_the_gm_can_end_a_trail():
    war = War()
    war.play("gm: !trail Blue Green 9")
    war.next_turn()
    assert "You have lost the trail of Green" in war.play("gm: !trail Blue Green off").to("alice")
    war.play("gm: !set Lancer at=Park")
    assert war.get("Lancer", "at", "alice") != "Park"
    war.refuses("bob: !as Lancer shake", "nobody is tracking you")
    war.refuses("gm: !trail Blue Green off", "Blue is not tracking Green")


def test_a_trail_takes_the_gm_two_factions_and_a_turn_to_come():
    war = War().next_turn()
    war.refuses("alice: !trail Blue Green 5", "GM")
    war.refuses("gm: !trail Blue Blue 5", "two different factions")
    for turn in ("1", "0", "soon"):
        war.refuses(f"gm: !trail Blue Green {turn}", "from 2 up, or off")


def test_the_gm_can_grant_another_attack_even_to_the_last_to_act():
    war = War().fight()
    war.play("bob: !done\nalice: !as Mira done\nalice: !as Saber attack Lancer")
    war.refuses("alice: !set Saber attacked=no", "GM")
    war.play("gm: !set Saber attacked=no\nbob: !defend")
    assert "Combat turn 2" not in war.read("alice")
    assert "Combat turn 2" in war.play("alice: !attack Lancer\nbob: !defend").to("alice")


def test_the_gm_can_let_a_disturbed_sleep_complete():
    war = War()
    war.play("bob: !as Tomo sleep")
    war.fight().play("gm: !set Tomo disturbed=no")
    war.next_turn()
    assert "Tomo sleeps undisturbed" in war.read("bob")


def test_the_gm_can_give_back_an_ambushers_action_and_concealment():
    war = War("gm: !set Assassin at=Harbor mana=1")
    war.play("gm: !as Assassin ambush")
    war.until("orders").refuses("gm: !as Assassin cast", "was Assassin's action")
    war.play("gm: !set Assassin spent=no fought=no unmasked=no\ngm: !as Assassin cast")
    assert "concealed" in war.play("gm: !status Assassin").to("gm")


def test_the_gm_can_rule_that_a_fight_cost_no_lives():
    war = War("gm: !place School population=80").fight()
    war.play("gm: !as Saber attack Lancer 20 class=army\nbob: !defend")
    assert "Loss 20" in war.until("npcs").read("gm")
    war.play("gm: !place School population=80 unreported=0")
    assert "nothing to report" in war.play("gm: !news").to("gm")
    assert "unreported" not in war.read("alice") + war.read("room")
