"""Deciding which character a command is for, and whether it is their moment."""

from __future__ import annotations

from typing import TYPE_CHECKING

from teban.core import answers
from teban.core.command import Command
from teban.core.errors import Refusal
from teban.core.fields import Sight
from teban.core.flow.turns import Turns
from teban.core.names import quoted
from teban.core.state import Actor
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.table import Table


def own(t: Table, actors: list[Actor]) -> list[Actor]:
    """Those among some characters that the sender speaks for: the one named by `!as`, or else their own.

    The GM's own include every character that has no player.
    """
    if t.acting_as is not None:
        return [actor for actor in actors if actor is t.acting_as]
    return [actor for actor in actors if actor.owner == t.user or (t.is_gm and actor.owner is None)]


def in_wait(t: Table) -> list[Actor]:
    """The sender's characters who may act now. In a turn, the GM may mean whoever holds it."""
    wait = t.wait
    if wait is None:
        return []
    # What is typed in the room must not go differently for an NPC that the room knows nothing of.
    eligible = [actor for actor in wait.eligible if t.private or not actor.lurks or actor in wait.actors]
    stands_in = t.is_gm and t.acting_as is None and isinstance(wait.node, Turns)
    return own(t, eligible) or (eligible if stands_in else [])


def candidates(t: Table, command: Command) -> list[Actor]:
    """Who could be meant by a command. Empty if the sender cannot use it now."""
    wait = t.wait
    if command.during:
        return in_wait(t) if wait is not None and wait.name in command.during else _asked_aside(t, command)
    return own(t, t.actors)


def _asked_aside(t: Table, command: Command) -> list[Actor]:
    """Whom the question that `!answer` would go to is put to, if the command is for that question."""
    for _, wait in answers.open_questions(t, stand_in=True):
        return wait.actors if wait.name in command.during else []
    return []


def choose(t: Table, command: Command, actors: list[Actor]) -> Actor:
    """The one character that could be meant."""
    wait = t.wait
    if len(actors) > 1 and wait is not None and not wait.node.sealed and t.flow.admits(t.view_of(t.user)):
        actors = [actor for actor in actors if actor in wait.actors] or actors
    if len(actors) > 1 and not t.private:
        actors = t.room.seen(actors) or actors
    if len(actors) == 1:
        return actors[0]
    labels = [label for actor, label in t.view.labels().items() if actor in actors]
    name = quoted(labels[0]) if labels else "NAME"
    raise Refusal("act.which", names=labels or ["…"], name=name, command=command.title(t)[1:])


def offered(t: Table) -> list[str]:
    """What the sender can type now, so far as their view of the wait shows."""
    wait, known = t.wait, t.view.seen(own(t, t.actors))
    anytime = [(command, command.offered) for command in t.rules.commands if command.offered and not command.during]
    titles = [command.title(t) for command, is_offered in anytime if any(is_offered(t, me) for me in known)]
    if wait is None or not t.flow.admits(t.view):
        return titles
    mine = t.view.seen(in_wait(t))
    for command in t.rules.commands:
        if wait.name in command.during and (t.is_gm or not command.gm):
            able = [me for me in mine if not command.spends or set(command.spends) & set(t.left(me))]
            if any(command.offered is None or command.offered(t, me) for me in able) or (command.gm and t.view.gm):
                titles.append(command.title(t))
    if mine and wait.name not in t.rulebook.questions:
        titles.append(t.title_of("done"))
    return titles


def situation(t: Table) -> Text:
    """What the table is waiting for and what the sender can do about it, as the answer to them may show."""
    wait = t.wait
    if wait is None:
        if not t.rules.name:
            return Text("now.no_ruleset")
        return Text("now.not_started_gm" if t.is_gm else "now.not_started")
    titles = offered(t) + [t.title_of("next")] * t.is_gm
    prompt = wait.prompt(t.view)
    return Text("now.can_type", prompt=prompt, commands=titles) if titles else prompt


def not_now(t: Table, command: Command) -> Refusal:
    """The same words whatever the reason, since the reason may be a wait that the sender cannot know of."""
    if t.started and not t.is_gm:
        mine = own(t, t.actors)
        if not mine:
            return Refusal("act.no_character")
        if all(t.view.sight(actor) >= Sight.OUTSIDE and not actor.can_act() for actor in mine):
            return Refusal("act.unable", names=[actor.name for actor in mine])
    return Refusal("act.not_now", command=command.title(t), situation=situation(t))
