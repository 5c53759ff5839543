"""Rolls a line of chat with a BCDice system, adding what teban's own dice have: tidy input, and no made-up answers."""

import re

from teban.core import Refusal, Table, dice
from teban.plugins.bcdice.child import Answer, Child
from teban.plugins.bcdice.package import System

# A message's work, in the turns that work.js counts. An everyday roll takes few enough to cost only the asking.
_EVERYDAY_TURNS = 2_000
_MOST_TURNS = 50_000
_MOST_ASKS = 600

_NOT_A_NUMBER = re.compile(r"NaN|Infinity|[0-9]e\+[0-9]{2}")
_FAULTS: dict[str, tuple[str, dict[str, int]]] = {
    "bad_sides": ("dice.bad_sides", {"limit": dice.MAX_SIDES}),
    "too_many_dice": ("dice.too_many_dice", {"limit": dice.MAX_DICE}),
    "division_by_zero": ("dice.division_by_zero", {}),
    "negative_count": ("dice.negative_count", {}),
    "inexact": ("dice.number_too_large", {"limit": 15}),
    "too_much_work": ("bcdice.too_much_work", {}),
    "failed": ("bcdice.failed", {}),
}


def _effort(answer: Answer) -> float:
    return max(answer.turns - _EVERYDAY_TURNS, 0) / _MOST_TURNS


def roll(t: Table, child: Child, system: System, text: str) -> dice.Roll | None:
    """The system's answer. None if it has none, and then teban's own dice may."""
    typed = dice.tidy(text, system.opening)
    if typed is None:
        return None
    deadline = child.deadline()

    def ask(command: str, source: dice.Faces = t.face) -> Answer:
        t.exert(1 / _MOST_ASKS)
        answer = child.ask(system.id, command, source, deadline)
        if not answer.text:
            t.exert(_effort(answer))
        if answer.fault in _FAULTS:
            key, values = _FAULTS[answer.fault]
            raise Refusal(key, **values)
        if _NOT_A_NUMBER.search(answer.text):
            raise Refusal("bcdice.failed")
        return answer

    for command, comment in typed.readings:
        if (answer := ask(command)).text:
            shown = dice.shorten(answer.text, t.language)
            outcome = shown.rpartition(" ＞ ")[2]
            return dice.Roll(shown, outcome, None, answer.success, answer.secret, comment, effort=_effort(answer))
    if typed.doubt and dice.parse(text) is None and ask(typed.first_word, dice.random_face).text:
        raise typed.doubt
    return None
