"""The syntax of a command line: a name, then words and `field=value` pairs."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from lark import Lark, Token, Transformer

PREFIXES = ("!", "！")
OPENING_QUOTES = tuple('"＂“「『')
_DASHES = str.maketrans("−‐‑–—", "-----")
#: A Japanese input method types a long vowel for the minus key.
_MINUS = re.compile(r"(?<![ぁ-ヿ])ー(?=[0-9])")
_LETTER = re.compile(r"\w")
_NAME_LENGTH = 64

Operator = Literal["=", "+=", "-="]


def fold(text: str) -> str:
    """The form in which typed words are compared: width, letter case and the kind of dash make no difference."""
    if text.isascii():
        return text.lower()
    return fold_name(text) if len(text) <= _NAME_LENGTH else _fold_wide(text)


def _fold_wide(text: str) -> str:
    return _MINUS.sub("-", unicodedata.normalize("NFKC", text).casefold().translate(_DASHES))


#: `fold` for text that is known to be short. Every lookup folds the same few names again.
fold_name = lru_cache(maxsize=2048)(_fold_wide)


class Word(NamedTuple):
    text: str
    #: Where it begins in the line, so that a command can take the rest as typed.
    start: int = 0
    quoted: bool = False


class Assignment(NamedTuple):
    """One `field=value`, `field+=value` or `field-=value`."""

    field: str
    operator: Operator
    value: str
    start: int = 0


Argument = Word | Assignment


class CommandLine(NamedTuple):
    #: Folded, and without the prefix.
    name: str
    arguments: tuple[Argument, ...]
    #: As typed, without the prefix.
    text: str

    def rest(self, index: int = 0) -> str:
        """What was typed from an argument onwards."""
        return self.text[self.arguments[index].start :] if index < len(self.arguments) else ""


class _Span(NamedTuple):
    """Where an argument lies in its line."""

    start: int
    #: A word without its quotes, or the value of an assignment.
    text: slice
    quoted: bool = False
    field: slice | None = None
    operator: Operator = "="


class _Builder(Transformer[Token, object]):
    def command(self, children: list[object]) -> list[object]:
        return children[1:]

    def arguments(self, children: list[object]) -> list[object]:
        return children

    def word(self, children: list[Token]) -> _Span:
        (token,) = children
        start, quoted = token.start_pos or 0, token.type == "QUOTED"
        return _Span(start, slice(start + quoted, start + len(token) - quoted), quoted)

    def assignment(self, children: list[Any]) -> _Span:
        token, *value = children
        field, sign = token[:-1], fold(token[-2])
        operator: Operator = "="
        if sign in ("+", "-") and len(field) > 1:
            field, operator = field[:-1], "+=" if sign == "+" else "-="
        start = token.start_pos
        text = value[0].text if value else slice(0)
        return _Span(start, text, field=slice(start, start + len(field.rstrip())), operator=operator)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_suffix(".lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", start=["command", "arguments"], transformer=_Builder())


def _spans(shape: str, start: str) -> list[_Span]:
    return cast(list[_Span], _parser().parse(shape, start=start))


_known_spans = lru_cache(maxsize=1024)(_spans)


def _arguments(text: str, start: str) -> tuple[Argument, ...]:
    """The grammar tells no letter or digit from another, so one parse serves every short line of the same shape."""
    spans = _known_spans(_LETTER.sub("x", text), start) if len(text) <= _NAME_LENGTH else _spans(text, start)
    arguments: list[Argument] = []
    for at, words, quoted, field, operator in spans:
        value = text[words].strip()
        arguments.append(Word(value, at, quoted) if field is None else Assignment(text[field], operator, value, at))
    return tuple(arguments)


def command_name(text: str) -> str:
    """The folded first word of what follows the prefix. It must not be blank."""
    return fold(text.split(maxsplit=1)[0])


def parse_command(text: str) -> CommandLine:
    """Parse what follows the prefix. It must not be blank."""
    name, *rest = text.split(maxsplit=1)
    return CommandLine(fold(name), _arguments(text, "command") if rest else (), text)


def parse_arguments(text: str) -> tuple[Argument, ...]:
    return _arguments(text, "arguments")
