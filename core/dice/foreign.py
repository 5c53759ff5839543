"""What a plugin that hands commands to another dice engine needs, to treat input and output as teban's own dice do."""

import re
from dataclasses import dataclass

from teban.core.dice.command import refusal
from teban.core.dice.formulas import summary, words_in
from teban.core.dice.result import ARROW, fits
from teban.core.errors import Refusal
from teban.core.text import Language
from teban.grammar.dice import REPEAT, excerpt, read_line
from teban.grammar.dice_limits import MAX_DICE, MAX_FORMULA_LENGTH, BadDice
from teban.grammar.dice_tree import Sum, fewest_dice
from teban.grammar.dice_words import COUNTER, LABEL, find_extent, fold, narrow, squeeze

_MORE_OF_A_COMMAND = re.compile(
    rf"[-+*/()<>=!≧≥≦≤≠@$]*+(?:\??|(?:[KD][HL]|(?:R[OR]|E|M[IA]|D)?[0-9%]++(?!{COUNTER})|\[[-0-9<>=])[!-\-/-~≧≥≦≤≠]*+)"
)
_LOOSE_ARGUMENT = re.compile(r"[\[［]\d+[\]］]")  # `K20 [9]`: an argument if the system takes one
_CHOICE = re.compile(r"S?CHOICE")
_PERCENTILE = re.compile(r"(?<![A-RT-Z])D%", re.IGNORECASE)
_FACES = re.compile(r"[0-9], ?[0-9]| \+ [0-9]+ \+ ")
_ONLY_FACES = re.compile(r"[0-9]+(?:,[0-9]+)++")


@dataclass(slots=True)
class Tidied:
    """What `tidy` makes of a line."""

    #: Commands in BCDice's notation to try in turn, each with its comment.
    readings: list[tuple[str, str]]
    first_word: str
    #: What to say if no reading is a command although the first word is: the rest must not be dropped in silence.
    doubt: Refusal | None


def tidy(text: str, opening: re.Pattern[str]) -> Tidied | None:
    """The line in half-width characters, without spaces, and with teban's additions put in BCDice's terms.

    None if it does not begin with `opening`, or is a `choice`, which no game changes.
    """
    tidied = _tidy(text.strip(), opening)
    if tidied:
        _check_count(text)
    if tidied and tidied.readings:
        command, comment = tidied.readings[0]
        if command[-1].isdigit() and _LOOSE_ARGUMENT.match(comment) and (joined := _tidy(command + comment, opening)):
            tidied.readings[:0] = joined.readings
    return tidied


def _check_count(text: str) -> None:
    """Refuse at once the dice that the other engine would be slow to find too many."""
    try:
        line = read_line(text)
        too_many = (line.repeats or 1) * fewest_dice(line.formula) > MAX_DICE
    except BadDice as error:  # a system may give a meaning to anything else that teban's own dice cannot read
        too_many = error.reason == "too_many_dice"
    if too_many:
        raise Refusal("dice.too_many_dice", limit=MAX_DICE)


def _tidy(typed: str, opening: re.Pattern[str]) -> Tidied | None:
    plain = fold(typed[: 2 * MAX_FORMULA_LENGTH])
    repeat = REPEAT.match(plain)
    prefix = f"{squeeze(repeat[0])} " if repeat else ""
    if repeat:
        typed, plain = typed[repeat.end() :], plain[repeat.end() :]
    if not plain or _CHOICE.match(plain):
        return None
    extent = find_extent(plain, _MORE_OF_A_COMMAND.fullmatch)
    words = [_PERCENTILE.sub("D100", squeeze(narrow(typed[start:end]))) for start, end in extent.words]
    command, comment = "".join(words), typed[extent.end :].strip()
    if not (words and opening.match(command[:MAX_FORMULA_LENGTH])):
        return None
    if extent.end > MAX_FORMULA_LENGTH:
        return None  # teban's own dice will name the limit, if it is dice at all

    readings = [(prefix + command, comment)]
    if extent.edge or LABEL.search(command):
        readings = ([] if extent.edge else readings) + _without_additions(prefix, typed)
    doubt = None
    if extent.loses_arithmetic:
        readings, doubt = [], BadDice("unclear_comment", comment=excerpt(comment))
    elif extent.edge:
        doubt = BadDice("no_d20")
    elif len(words) > 1:
        doubt = BadDice("unclear_comment", comment=excerpt(typed[extent.words[0][1] :].strip()))
    return Tidied(readings, words[0], refusal(doubt) if doubt else None)


def _without_additions(prefix: str, typed: str) -> list[tuple[str, str]]:
    """A sum with `adv` spelled out, and its labels moved to the comment."""
    try:
        line = read_line(typed)
    except BadDice:
        return []
    if not isinstance(line.formula, Sum):
        return []
    text = line.formula.text
    comment = " ".join([*LABEL.findall(text), line.comment]).strip()
    return [(prefix + "S" * line.secret + LABEL.sub("", text), comment)]


def shorten(text: str, language: Language) -> str:
    """A result in BCDice's layout, without its lists of faces if it is too long with them."""
    if fits(text):
        return text
    return "\n".join(_totals(line, language) for line in text.split("\n"))


def _totals(line: str, language: Language) -> str:
    if ARROW not in line:
        return line
    first, *working, last = line.split(ARROW)
    if _ONLY_FACES.fullmatch(last):
        last = summary([int(face) for face in last.split(",")], words_in(language))
    return ARROW.join([first, *(part for part in working if not _FACES.search(part)), last])
