"""Matching what someone typed to a question that is open to them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from teban.core import dice
from teban.core.errors import Refusal
from teban.core.flow.question import Question
from teban.core.flow.runner import Wait
from teban.core.values import as_boolean, as_integer

if TYPE_CHECKING:
    from teban.core.table import Table


def open_questions(t: Table, *, stand_in: bool = False) -> Iterator[tuple[Question, Wait]]:
    """The questions that the sender may answer, latest first. With `stand_in`, a GM may answer a player's."""
    if not t.header.asking:
        return
    try:
        top = t.wait
    except Refusal:
        return  # Talk and dice go on at a table whose ruleset cannot load its game.
    waits = [*t.flow.asides, *([top] if top else [])]
    for wait in sorted(waits, key=lambda wait: -wait.id):
        if not isinstance(wait.node, Question):
            continue
        if wait.node.aside and not t.private and any(actor.lurks for actor in wait.actors):
            continue  # What is typed in the room must not go differently for an NPC that the room knows nothing of.
        if t.acting_as is not None:
            mine = t.acting_as in wait.actors
        else:
            mine = bool(set(wait.readers) & set(t.session.sender_as_readers))
        if mine or (stand_in and t.is_gm and t.acting_as is None and not wait.node.aside):
            yield wait.node, wait


def respond(t: Table, question: Question, wait: Wait, text: str) -> None:
    if t.session.is_live and t.sent_at < wait.frame.opens:
        raise Refusal("question.late", prompt=wait.prompt(t.view))
    # The room cannot have seen a question about what it cannot see, so neither may it see what follows.
    t.private |= not t.room.sees_all(wait.actors)
    question.respond(t, wait, text)


def offer(t: Table, text: str) -> bool:
    """A line with no prefix as an answer. A plain "yes" is too common in talk to count as consent."""
    if not t.header.asking:
        return False
    return (as_boolean(text) is None and offer_word(t, text, stand_in=False)) or offer_dice(t, text)


def offer_word(t: Table, word: str, *, stand_in: bool = True) -> bool:
    """`!word` as one of a question's listed answers."""
    for question, wait in open_questions(t, stand_in=stand_in):
        if question.takes_word(t, word):
            respond(t, question, wait, word)
            return True
    return False


def offer_dice(t: Table, text: str) -> bool:
    """Open dice, or a number with nothing after it, as the answer to a question that takes them."""
    for question, wait in open_questions(t):
        if question.takes_dice:
            expanded = t.expand(text)
            try:
                command = dice.parse(expanded)
            except Refusal:
                return False  # A game system may be able to roll it. If not, it is refused as any roll would be.
            if as_integer(text) is not None or (command is not None and not command.secret):
                respond(t, question, wait, text)
                return True
    return False
