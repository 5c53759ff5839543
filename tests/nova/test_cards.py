"""The deck, as N◎VA uses it and as any other ruleset can."""

import pytest

from teban.core.cards import playing_cards

TAROT = '''
from typing import Annotated

from teban.core import Actor, Repeat, Ruleset, Table, Turns
from teban.core.cards import Deck, Piles

deck = Deck(["Fool", "Tower", "Star", "The Sun"])


class Seer(Actor):
    hand: Annotated[list[str], deck.field] = []


rules = Ruleset("tarot", actor=Seer, state=Piles)
rules.flow = Repeat("round", deck.deal, Turns("main"))
deck.serve(rules, size=lambda t, seer: 2 if seer else 0)


@rules.command(during="main")
def lay(t: Table, me: Seer, card: str) -> None:
    """Lay a card down, and draw another."""
    deck.discard(t, me, deck.read(card))
    deck.refill(t, me)
'''


def test_another_ruleset_deals_its_own_cards_and_reshuffles(tmp_path, table):
    (tmp_path / "tarot.py").write_text(TAROT)
    table = type(table)(plugins=[tmp_path / "tarot.py"])
    heard = table.play("gm: !ruleset tarot\na: !join A\nb: !join B\n@dice 1 1 1 1\ngm: !start")
    assert (heard.to("a"), heard.to("b")) == ("A's hand: Fool, Tower", "B's hand: Star, The Sun")
    assert table("a: !lay star").audiences == {"a"}
    heard = table.play("a: !lay fool")
    assert "shuffled" in heard.to("gm") and "shuffled" not in heard.room
    assert heard.to("a") == "A's hand: Tower, Fool"


def test_every_card_reads_back_as_itself():
    pack = playing_cards.pack(jokers=1)
    assert [playing_cards.read(card) for card in pack] == pack and len(set(pack)) == 53


@pytest.mark.parametrize("typed", ["S", "7", "S0", "S14", "X7", "SS7", ""])
def test_what_is_no_card_is_not_read(typed):
    assert playing_cards.read(typed) is None


def test_a_card_with_no_copy_left_is_taken_from_a_holder_who_draws_another(act):
    heard = act("gm (dm): !set Q hand=S7,S7")
    assert "♠7" not in act.hand("P") and len(act.hand("P")) == 4
    assert heard.to("p").startswith("P's hand: ♥10, ♦A, ♣2, ")


def test_no_hand_holds_more_copies_than_the_deck(act):
    act.refuses("gm (dm): !set P hand=S7,S7,S7", "only 2 of ♠7")
    act("gm (dm): !set P hand=JK,JK,JK,JK")
    act.refuses("gm (dm): !set P hand+=JK", "only 4 of JK")


def test_a_player_sets_no_hand_once_play_has_started(act):
    act.open()
    for line in ("p: !set P hand=JK", "p: !join Twin hand=JK", "p: !hand JK"):
        act.refuses(line, "RL")


def test_a_hand_larger_than_the_deck_takes_what_there_is(act):
    act.open()
    act("gm: !set P ar=200", "p: !done")
    assert len(act.hand("P")) == 108 - 4 * 4


@pytest.mark.parametrize("sender", ["p (dm)", "gm (dm)", "gm"])
def test_each_reader_is_told_once_of_a_hand_that_is_set(act, sender):
    heard = act(f"{sender}: !set P hand=D2,D3")
    assert heard.to("p") == "P's hand: ♦2, ♦3"
    assert heard.to("gm").count("♦2, ♦3") == 1 and "♦" not in heard.room


def test_the_rl_is_told_once_of_a_guests_hand(act):
    assert act("gm: !npc Thug", "gm (dm): !set Thug hand=D2,D3").to("gm") == "Thug's hand: ♦2, ♦3"


def test_a_guest_gives_up_a_card_before_a_player_does(act):
    act("gm: !npc Thug", "gm (dm): !set Thug hand=S7", "gm (dm): !npc Sniper hidden=yes")
    assert act("gm (dm): !set Sniper hand=S7").audiences == {"gm"}
    assert "♠7" in act.hand("P") and "♠7" not in act.hand("Thug")


def test_a_hidden_guests_card_is_replaced_in_the_rls_hand(act):
    act.open("gm (dm): !npc Sniper hidden=yes at=B", "gm (dm): !hand D2,D3")
    before = act("p: !status").room
    assert "The RL's hand: ♦3, " in act("gm (dm): !as Sniper check stealth D2").to("gm")
    assert act("p: !status").room == before and "The RL holds 2 cards." in before
    assert "The RL holds 2 cards. Discards: 1." in act("gm (dm): !status").to("gm")


def test_a_hidden_guests_refill_does_not_stop_a_players_undo(act):
    act.open("gm (dm): !npc Sniper hidden=yes at=B hand=D2", "gm (dm): !order P Sniper Q R S")
    assert act("p: !done").to("gm").count("Sniper's hand: ♦2, ") == 1
    act("p: !undo")


def test_nobody_claims_a_cast_to_read_its_hand_and_then_undoes(act):
    act.open("gm: !assign S none")
    assert "S's hand" in act("p: !claim S").to("p")
    act.refuses("p: !undo", "revealed")
