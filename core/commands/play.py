"""Moving play along."""

from teban.core import acting, answers
from teban.core.command import Rest
from teban.core.errors import Refusal
from teban.core.flow.question import Question
from teban.core.flow.window import Window
from teban.core.plugin import Extension
from teban.core.state import Actor
from teban.core.table import Table
from teban.core.text import Text
from teban.core.values import match_word

extension = Extension("play")


def _not_now(t: Table, name: str) -> Refusal:
    return acting.not_now(t, t.rulebook.commands[name])


@extension.command("開始", gm=True, example="!start")
def start(t: Table) -> None:
    """Begin play."""
    t.start()


@extension.command("終了", gm=True, example="!end")
def end(t: Table) -> None:
    """Finish play. The characters and the map stay."""
    if not t.started:
        raise _not_now(t, "end")
    t.end()


@extension.command("完了", "行動終了", "手番終了", "pass", "パス", example="!done")
def done(t: Table) -> None:
    """End my turn, or say that I have nothing more in this window."""
    wait, mine = t.wait, acting.in_wait(t)
    for_gm = False
    if wait is not None and isinstance(wait.node, Window):
        for_gm = t.is_gm and t.acting_as is None and wait.for_gm
    if wait is None or isinstance(wait.node, Question) or not (mine or for_gm):
        if any(takes(t, acting.own(t, t.actors)) for takes in t.rules.on_early_done.functions):
            return
        raise _not_now(t, "done")
    is_hasty = t.session.is_live and t.sent_at < wait.frame.opens and t.header.author == t.user
    if is_hasty and set(mine) & set(wait.actors):
        raise Refusal("play.hasty", prompt=wait.prompt(t.view))
    for actor in mine:
        t.finish(actor)
    if for_gm:
        t.finish(None)


@extension.command("次へ", "次", name="next", gm=True, example="!next")
def skip(t: Table) -> None:
    """Close the current wait, giving everyone in it the default."""
    if t.wait is None:
        raise _not_now(t, "next")
    t.skip()


@extension.command("待機", "保留", example="!hold")
def hold(t: Table, me: Actor, window: str = "") -> None:
    """Open the next window for me, or the next of that name, though I have no skill on record for it."""
    windows = {
        name: node
        for name, node in t.rulebook.nodes.items()
        if isinstance(node, Window) and (node.timing or node.waits)
    }
    if not windows and not me.hidden:
        raise Refusal("play.no_windows")
    name = match_word(t, window, windows, "step") if window else ""
    if name is None:
        choices = [node.label(t) for node in windows.values()]
        raise Refusal("input.choice", field=Text("parameter.window"), text=window, choices=choices)
    me.hold = name
    if name:
        t.reply("play.held_for", name=me.name, step=windows[name].label(t))
    else:
        t.reply("play.held_turn" if me.hidden else "play.held", name=me.name)


@extension.command("回答", example="!answer 2d6+3")
def answer(t: Table, text: Rest) -> None:
    """Answer the question put to me."""
    for question, wait in answers.open_questions(t, stand_in=True):
        answers.respond(t, question, wait, text)
        return
    raise Refusal("question.none", situation=acting.situation(t))


def _yes_or_no(t: Table, word: str) -> None:
    """Where only dice will do, the question is put again. A lesson in how to write them would not help."""
    wait = t.wait
    try:
        answer(t, word)
    except Refusal as refusal:
        if wait is None or refusal.text.key != "dice.unreadable":
            raise
        raise Refusal("question.other_answer", prompt=wait.prompt(t.view)) from None


@extension.command("はい", "y", example="!yes")
def yes(t: Table) -> None:
    """Answer yes."""
    _yes_or_no(t, "yes")


@extension.command("いいえ", "n", example="!no")
def no(t: Table) -> None:
    """Answer no, or let a window that waits for me pass."""
    wait = t.wait if t.started and not any(answers.open_questions(t, stand_in=True)) else None
    # A sealed window is left to `!done`, since an order thrown away by a stray "no" would go unnoticed.
    if wait and isinstance(wait.node, Window) and not wait.node.sealed and set(acting.in_wait(t)) & set(wait.actors):
        done(t)
    else:
        _yes_or_no(t, "no")


@extension.command("代理", "として", name="as", example="!as Orc1 move C2")
def act_as(t: Table, name: str, command: Rest) -> None:
    """Act as one of my characters; the GM, as anyone. Unneeded when only one could be meant."""
    t.dispatch.run_as(name, command)
