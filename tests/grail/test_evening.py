"""What first-time players run into: slips, changes of mind, and the end of the war."""

import pytest

from support.grail import War
from teban.core.testing import TestTable


def searched():
    war = War().until("orders")
    war.play("bob: !done\nalice: !as Mira sleep\nalice: !as Saber search Temple")
    assert war.step == "leads"
    return war


def test_a_stray_done_does_not_lose_the_chance_to_track():
    war = searched()
    war.play("alice: !done")
    assert "You track Red through turn 2" in war.until("homeward").play("alice: !track Red").to("alice")


def test_a_lead_that_was_passed_is_not_waited_for_again_and_ends_with_the_turn():
    war = searched()
    war.play("alice: !done\ngm: !next")
    assert war.step == "homeward"
    assert "Order for Saber: track Red" in war.next_turn().play("alice: !as Saber track Red").to("alice")


def test_a_stray_done_does_not_lose_the_attack_and_gives_no_second_one():
    war = War().fight()
    assert "can still !attack" in war.play("alice: !done").to("alice")
    war.play("alice: !as Saber attack Lancer\nbob: !defend")
    war.refuses("alice: !as Saber attack Lancer", "already")
    assert "Combat turn 2" in war.play("bob: !done").to("alice")


def test_the_report_asks_only_for_orders_that_are_missing():
    war = War("gm (room): !import Sun\\n1D2\\n1:fog\\n2:rain\ngm: !option day Sun")
    heard = war.play("bob: !idle\nalice: !as Saber sleep\ngm: !next")
    assert "!as Mira search" in heard.to("alice")
    assert "Give" not in heard.to("bob")


def test_a_bare_order_suggests_the_character_who_has_none():
    war = War()
    war.play("alice: !as Saber sleep")
    war.refuses("alice: !sleep", "!as Mira sleep")


def test_a_player_with_half_a_pair_is_told_of_the_other_half():
    table = TestTable()
    for line in ("gm: !ruleset grail", "gm: !demo", "alice: !claim Keeper", "bob: !claim Ferryman Tomo", "gm: !start"):
        assert not table(line).refused
    heard = table("gm: !next")
    assert "!claim Mira" in heard.to("alice")
    assert "!claim" not in heard.to("bob")


@pytest.mark.parametrize(("perception", "hinted"), [(2, True), (0, False)])
def test_sharing_an_alert_is_suggested_only_if_it_would_change_something(perception, hinted):
    war = War(f"gm: !set Saber perception={perception}").ambush()
    assert ("!alert" in war.read("alice")) == hinted


def test_only_those_in_the_fight_hear_who_falls():
    war = War("carol: !join Rider faction=Gold at=Park").fight()
    heard = war.play("gm: !set Lancer state=dead")
    assert "Lancer falls" in heard.to("alice")
    assert not heard.room and not heard.to("carol")
    assert not war.play("gm: !set Assassin state=dead").to("alice")


@pytest.mark.parametrize("last", ["!set Assassin state=dead", "!set Assassin state=out", "!remove Assassin"])
def test_the_gm_alone_hears_when_one_faction_is_left(last):
    war = War()
    assert "Only" not in war.play("gm: !set Lancer state=dead").to("gm")
    heard = war.play(f"gm: {last}")
    assert "Only Blue still has a Servant standing" in heard.to("gm")
    assert not heard.room and not heard.to("alice") and not heard.to("bob")


def test_marching_on_a_faction_leads_to_the_living():
    war = War()
    war.play(
        "gm: !set Lancer at=Park\ngm: !trail Blue Green 1\ngm: !set Lancer state=dead\nalice: !as Saber move Green"
    )
    war.until("combat")
    assert war.get("Saber", "at") == "School"
