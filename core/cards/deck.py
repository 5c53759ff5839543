"""A deck, its discards and the hands that are held from it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import Annotated, Any

from teban.core.command import Rest
from teban.core.errors import PrivateRefusal, Refusal
from teban.core.fields import INTERNAL, Field, Sight
from teban.core.plugin import Ruleset
from teban.core.speech import GM
from teban.core.state import Actor, State
from teban.core.table import Table
from teban.core.text import Text
from teban.core.values import NOTHING
from teban.core.view import View
from teban.grammar.commands import fold

_SEPARATOR = re.compile(r"[,，、､]")


def _is_gms(actor: Actor) -> bool:
    return actor.npc and actor.owner is None


class Piles(State, kw_only=True):
    """The state of a ruleset with a deck subclasses this.

    The stock is whatever is in no hand and not discarded, so no card can go missing and there is no order to foresee.
    """

    discards: Annotated[list[str], INTERNAL] = []
    gm_hand: Annotated[list[str], INTERNAL] = []
    #: The characters who have a hand of their own, be it empty.
    holders: Annotated[list[int], INTERNAL] = []
    gm_dealt: Annotated[bool, INTERNAL] = False


class Deck:
    """Cards are strings, listed once for each copy. `read(typed)` gives the card meant; by default, any by its name.

    Give the ruleset's actor `hand: Annotated[list[str], deck.field] = []`, then call `deck.serve(rules, …)`.
    Wherever a holder is asked for, None is the GM. An NPC plays from the GM's hand unless it has its own or a player.
    Players see the size of each hand but nothing of the piles, which cards that move in secret would change.
    """

    def __init__(self, cards: Iterable[str], *, read: Callable[[str], str | None] | None = None) -> None:
        self.cards = Counter(cards)
        by_name = {fold(card): card for card in self.cards}
        self._read = read or (lambda typed: by_name.get(fold(typed)))
        self._size: Callable[[Table, Any], int] = lambda t, holder: 0
        #: Declares the hand on a sheet: `hand: Annotated[list[str], deck.field] = []`.
        self.field = Field(
            "cards", seen=Sight.OWNER, governed=True, briefed=True, parse=lambda t, text: self.read_all(text)
        )

    def serve(self, rules: Ruleset, *, size: Callable[[Table, Any], int]) -> None:
        """Add `!hand`, send each hand in private whenever it changes, and keep the count right when the GM sets one.

        `size(t, holder)` is the number of cards in a full hand.
        """
        self._size = size
        rules.on_add(self._on_add)
        rules.on_change(self._on_change)
        rules.on_remove(self._on_remove)
        rules.after(self._deal_to_handed_over)
        rules.on_end(self.gather)
        rules.briefing(self._briefing)
        rules.actor_notes(self._hand_size)
        rules.status(self._counts)

        @rules.command("手札", "cards", example="!hand")
        def hand(t: Table, cards: Rest = "") -> None:
            """Send me my cards in private. The GM sets their own hand by listing cards."""
            self._show_or_set(t, cards)

    def read(self, typed: str) -> str:
        """The card that was typed. Refuses anything else."""
        card = self._read(typed.strip())
        if card is None or card not in self.cards:
            raise Refusal("cards.unknown", text=typed)
        return card

    def read_all(self, typed: str) -> list[str]:
        """Cards with commas or spaces between them. For core alone."""
        parts = [] if fold(typed) in NOTHING else [part.strip() for part in _SEPARATOR.split(typed)]
        return [self.read(word) for part in parts for word in ([part] if self._read(part) else part.split())]

    def holder(self, t: Table, actor: Actor | None) -> Any:
        """Whose hand a character plays from: its own, or None for the GM's. For core alone."""
        return None if actor is None or (_is_gms(actor) and actor.id not in t.state.holders) else actor

    def hand(self, t: Table, actor: Actor | None) -> list[str]:
        """The cards that a character plays from. None, like an NPC with no hand of its own, is the GM."""
        holder = self.holder(t, actor)
        cards: list[str] = t.state.gm_hand if holder is None else holder.hand
        return cards

    def stock(self, t: Table) -> list[str]:
        """The cards that are still to be drawn."""
        left = self._left(t)
        return list(chain.from_iterable(map(repeat, left, left.values())))

    def draw(self, t: Table, actor: Actor | None, count: int = 1) -> list[str]:
        """Draw at random, shuffling the discards in when the stock runs out. Fewer come if all are in hands."""
        stock, drawn = self.stock(t) if count > 0 else [], list[str]()
        while len(drawn) < count and (stock or t.state.discards):
            if not stock:
                stock, t.state.discards = t.state.discards, []
                t.tell(GM, "cards.shuffled")
            drawn.append(stock.pop(t.face(len(stock)) - 1))
        if actor is not None and actor.hidden and not t.controls(actor):
            t.unseen_faces += len(drawn)
        self.hand(t, actor).extend(drawn)
        self._mark_dealt(t, self.holder(t, actor))
        return drawn

    def refill(self, t: Table, actor: Actor | None) -> list[str]:
        """Draw up to a full hand. A hidden NPC does not refill the GM's."""
        if self._borrows_unseen(t, actor):
            return []
        return self.draw(t, actor, self._size(t, self.holder(t, actor)) - len(self.hand(t, actor)))

    def deal(self, t: Table) -> None:
        """Give a full hand to the GM and each player character that has had none. One that was set stays as it is."""
        for actor in t.actors:
            if not _is_gms(actor) and actor.id not in t.state.holders:
                self.refill(t, actor)
        if not t.state.gm_dealt:
            self.refill(t, None)

    def require(self, t: Table, actor: Actor | None, card: str) -> None:
        """Refuse, in private, a card that is not in the hand."""
        hand = self.hand(t, actor)
        if card not in hand:
            raise PrivateRefusal("cards.not_held", card=card, hand=self._describe(t, self.holder(t, actor)))

    def discard(self, t: Table, actor: Actor | None, card: str) -> None:
        """Move a card from a hand to the discards, whether it is played or thrown away.

        One that a hidden NPC takes from the GM's hand is replaced at once, since the size of that hand is public.
        """
        self.require(t, actor, card)
        self.hand(t, actor).remove(card)
        t.state.discards.append(card)
        if self._borrows_unseen(t, actor):
            self.draw(t, actor)

    def gather(self, t: Table) -> None:
        """Put every card back in the stock. It happens by itself when play ends."""
        for actor in t.actors:
            actor.hand = []
        t.state.discards, t.state.gm_hand, t.state.holders, t.state.gm_dealt = [], [], [], False

    def _borrows_unseen(self, t: Table, actor: Actor | None) -> bool:
        return actor is not None and actor.hidden and self.holder(t, actor) is None

    def _left(self, t: Table) -> dict[str, int]:
        """The copies of each card in the stock. A hand that has just been set can make one negative."""
        left = dict(self.cards)
        for card in chain(t.state.discards, t.state.gm_hand, *[actor.hand for actor in t.actors]):
            left[card] = left.get(card, 0) - 1
        return left

    def _mark_dealt(self, t: Table, holder: Actor | None) -> None:
        if holder is None:
            t.state.gm_dealt = True
        elif holder.id not in t.state.holders:
            t.state.holders.append(holder.id)

    def _make_room(self, t: Table, holder: Actor | None) -> None:
        """A hand has been set. Its cards come from the stock, then the discards, then from someone who draws anew."""
        self._mark_dealt(t, holder)
        hand, left, robbed = self.hand(t, holder), self._left(t), []
        for card in hand:
            if hand.count(card) > self.cards[card]:
                raise PrivateRefusal("cards.too_many", card=card, copies=self.cards[card])
            if left[card] >= 0:
                continue
            left[card] += 1
            if card in t.state.discards:
                t.state.discards.remove(card)
            else:
                robbed.append(self._another_holder(t, card, holder))
                self.hand(t, robbed[-1]).remove(card)
        for other in robbed:
            self.draw(t, other)

    def _another_holder(self, t: Table, card: str, besides: Actor | None) -> Actor | None:
        """A player would notice that some hand had been set, so theirs come last."""
        others: list[Actor | None] = [None, *sorted(t.actors, key=lambda actor: actor.owner is not None)]
        holders = [other for other in others if other is not besides and self.holder(t, other) == other]
        return next(other for other in holders if card in self.hand(t, other))

    def _on_add(self, t: Table, actor: Any) -> None:
        if actor.hand and t.started and not t.is_gm:
            raise Refusal("edit.governed", field=Text("field.hand"))
        if actor.hand:
            self._make_room(t, actor)
        elif t.started and not _is_gms(actor):
            self.refill(t, actor)

    def _deal_to_handed_over(self, t: Table) -> None:
        for actor in t.actors if t.started else ():
            if actor.npc and actor.owner is not None and actor.id not in t.state.holders:
                self.refill(t, actor)

    def _on_change(self, t: Table, actor: Actor, field: str, old: object) -> None:
        if field == "hand":
            self._make_room(t, actor)
        # A new player is sent the hand, and must not look and then undo.
        t.revealed |= field == "owner" and bool(self.hand(t, actor))

    def _on_remove(self, t: Table, actor: Any) -> None:
        t.state.discards += actor.hand
        t.state.holders = [holder for holder in t.state.holders if holder != actor.id]
        actor.hand = []

    def _describe(self, t: Table, holder: Any) -> Text:
        cards = list(t.state.gm_hand if holder is None else holder.hand) or Text("value.none")
        return Text("cards.hand", name=holder.name, cards=cards) if holder else Text("cards.gm_hand", cards=cards)

    def _briefing(self, t: Table, view: View) -> list[Text]:
        """This runs for every reader at every command."""
        state, user, is_gm = t.state, view.user, view.gm
        hands = [self._describe(t, None)] if is_gm and state.gm_dealt else []
        for actor in t.actors:
            if (actor.owner == user if actor.owner else is_gm) and actor.id in state.holders:
                hands.append(self._describe(t, actor))
        return hands

    def _hand_size(self, t: Table, view: View, actor: Any) -> list[Text]:
        shown = actor.id in t.state.holders and view.sight(actor) >= Sight.OUTSIDE
        return [Text("cards.count", count=len(actor.hand))] if shown else []

    def _counts(self, t: Table, view: View) -> list[Text]:
        if not t.started:
            return []
        held = len(t.state.gm_hand)
        if not view.gm:
            return [Text("cards.gm_count", held=held)]
        return [Text("cards.piles", held=held, discards=len(t.state.discards), stock=len(self.stock(t)))]

    def _show_or_set(self, t: Table, cards: str) -> None:
        named = t.acting_as
        if named is not None and not cards:
            t.whisper(self._describe(t, self.holder(t, named)))
        elif not cards:
            for line in self._briefing(t, t.view_of(t.user)) or [Text("cards.none_yet")]:
                t.whisper(line)
        elif not t.is_gm or named is not None:
            raise Refusal("cards.only_own")
        else:
            t.state.gm_hand = self.read_all(cards)
            self._make_room(t, None)
