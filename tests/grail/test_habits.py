"""A `!done` sent from habit with the last order passes on nothing that its sender cannot have read."""

import pytest

from support.grail import War
from teban.core.messages import Message


def live(war, user, text, at):
    outcome = war.table.engine.handle(Message(sender=f"terminal/{user}", text=text, room=None, sent_at=float(at)))
    return outcome.refused, "\n".join(reply.text for reply in outcome.replies)


def last_to_order(order):
    war = War().until("orders")
    war.play("bob: !done\nalice: !as Mira sleep")
    live(war, "alice", f"!as Saber {order}", 1000)
    return war


@pytest.mark.parametrize(
    ("order", "step", "prompt"), [("search Temple", "leads", "!track Red"), ("move School", "combat", "!attack")]
)
def test_a_done_straight_after_the_last_order_is_not_for_the_next_prompt(order, step, prompt):
    war = last_to_order(order)
    refused, words = live(war, "alice", "!done", 1002)
    assert refused and "already closed" in words and prompt in words
    assert war.step == step
    assert not live(war, "alice", "!done", 1006)[0]
    assert "Saber" not in [actor.name for actor in war.table.peek().wait.actors]


def test_a_done_in_the_same_message_is_refused_and_one_sent_after_the_reply_counts():
    war = War().until("orders")
    war.play("bob: !done\nalice: !as Mira sleep")
    clock = war.table.engine.clock
    assert live(war, "alice", "!as Saber search Temple\n!done", clock() - 0.1)[0]
    assert war.step == "leads"
    assert not live(war, "alice", "!done", clock() + 0.1)[0]


def test_any_other_answer_and_anyone_elses_done_count_at_once():
    assert not live(last_to_order("search Temple"), "alice", "!track Red", 1000.1)[0]
    assert not live(last_to_order("move School"), "bob", "!done", 1000.1)[0]


def test_the_guard_does_not_show_that_someone_else_is_being_waited_for():
    war = War().until("orders")
    war.play("alice: !as Saber search Temple\nalice: !as Mira sleep\nbob: !as Tomo sleep")
    live(war, "bob", "!as Lancer sleep", 1000)
    assert war.step == "leads"
    assert live(war, "bob", "!done", 1001) == live(last_to_order("sleep"), "alice", "!done", 1001)
