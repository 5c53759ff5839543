"""Reading `!i ACTION words -flag value switch`, as Avrae's users type it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from teban.core import Assignment, Fields, Refusal, Text, as_integer, fold, match_word, suggestion, word_for
from teban.plugins.initiative.combatant import Combatant, Table, rules


def is_flag(word: str) -> bool:
    """`-hp` is one, and `-5` and `-d6` are amounts."""
    folded = fold(word)
    return folded.startswith("-") and folded[1:].isalpha()


class Arguments:
    """The words after the action. Each reader takes out what it reads, so that anything left over can be refused."""

    def __init__(self, t: Table, action: str, words: Sequence[str], fields: Sequence[Assignment]) -> None:
        self._t = t
        self._action = action
        self._words = list(words)
        self._fields = list(fields)

    def misuse(self, key: str, **values: object) -> Refusal:
        return Refusal(key, usage=Text(f"form.{self._action}"), **values)

    def _index(self, names: Sequence[str]) -> int | None:
        for index, word in enumerate(self._words):
            if match_word(self._t, fold(word).removeprefix("-"), names, "flag"):
                return index
        return None

    def switch(self, *names: str) -> bool:
        """Whether a word such as `adv` or `-h` is there."""
        index = self._index(names)
        if index is not None:
            del self._words[index]
        return index is not None

    def every(self, name: str, *, bare: str | None = None) -> list[str]:
        """The value of each `-name value`. With `bare`, that stands for a value that is left out."""
        values, index = [], 0
        while index < len(self._words):
            word, following = self._words[index], self._words[index + 1 : index + 2]
            if not (is_flag(word) and match_word(self._t, fold(word)[1:], [name], "flag")):
                index += 1
            elif following and not is_flag(following[0]) and (bare is None or not following[0].isalpha()):
                values.append(following[0])
                del self._words[index : index + 2]
            elif bare is not None:
                values.append(bare)
                del self._words[index]
            else:
                raise self.misuse("tracker.no_value", flag=word)
        return values

    def value(self, name: str, *, bare: str | None = None) -> str | None:
        values = self.every(name, bare=bare)
        return values[-1] if values else None

    def others(self, *switches: str) -> list[tuple[str, str]]:
        """Each remaining `-flag value`, for what the bot keeps without acting on it."""
        flags = [fold(word)[1:] for word in self._words if is_flag(word) and fold(word)[1:] not in switches]
        return [(flag, ", ".join(values)) for flag in flags if (values := self.every(flag))]

    def field(self, name: str) -> str | None:
        """The value of `name=value`."""
        given = [
            each for each in self._fields if each.operator == "=" and match_word(self._t, each.field, [name], "field")
        ]
        self._fields = [each for each in self._fields if each not in given]
        return given[-1].value if given else None

    def fields(self) -> list[Assignment]:
        fields, self._fields = self._fields, []
        return fields

    def first(self, fits: Callable[[str], object] = lambda word: True) -> str | None:
        """The next word, if it is no flag and fits."""
        if self._words and not is_flag(self._words[0]) and fits(self._words[0]):
            return self._words.pop(0)
        return None

    def peek(self) -> str:
        return self._words[0] if self._words else ""

    def word(self) -> str:
        word = self.first()
        if word is None:
            raise self.misuse("tracker.missing")
        return word

    def choice(self, *names: str) -> str | None:
        word = self.first(lambda word: match_word(self._t, word, names, "flag"))
        return word and match_word(self._t, word, names, "flag")

    def rest(self) -> str:
        words, self._words = self._words, []
        return " ".join(words)

    def targets(self) -> list[Combatant]:
        """Those named next. A name with spaces needs no quotes."""
        if (count := self._t.view.name_length(self._words)) > 1:
            self._words[:count] = [" ".join(self._words[:count])]
        return find(self._t, self.word())

    def finish(self) -> None:
        left = [*self._words, *[f"{field.field}{field.operator}{field.value}" for field in self._fields]]
        if left:
            raise self.misuse("tracker.leftover", text=" ".join(left))

    def __bool__(self) -> bool:
        return bool(self._words or self._fields)


def find(t: Table, typed: str) -> list[Combatant]:
    """A character, a group's members, or the one character that part of a name can mean."""
    view, wanted = t.view, fold(typed)
    if wanted and not view.named(typed):
        if members := [combatant for combatant in view.actors if fold(combatant.group or "") == wanted]:
            return members
        for fits in (str.startswith, str.__contains__):
            found = [combatant for combatant in view.actors if fits(fold(combatant.name), wanted)]
            if len(found) > 1:
                raise Refusal("tracker.several", text=typed, names=[combatant.name for combatant in found])
            if found:
                return found
    return [view.find(typed)]


def whole_number(text: str, flag: str) -> int:
    number = as_integer(text)
    if number is None:
        raise Refusal("input.integer", field=flag, text=text)
    return number


@dataclass(frozen=True)
class Action:
    name: str
    run: Callable[[Table, Arguments], None]
    gm: bool


_actions: dict[str, Action] = {}


def action(name: str, *aliases: str, gm: bool = False) -> Callable[[Callable[[Table, Arguments], None]], None]:
    """Make a function `!i NAME`. The catalogues' `form.NAME` shows how to type it."""
    return lambda run: _actions.update(dict.fromkeys((name, *aliases), Action(name, run, gm)))


def _listed() -> list[str]:
    return sorted({action.name for action in _actions.values()})


def _explain(t: Table) -> None:
    for name in _listed():
        t.reply(f"form.{name}")


@rules.command("init", "イニシアチブ", "イニシ", name="i", example="!i add 2 Orc -hp 15", more_help=_explain)
def tracker(t: Table, fields: Fields, *words: str) -> None:
    """Avrae's tracker commands. The GM types !i begin, everyone joins or is added, and !i next passes the turn."""
    if not words or match_word(t, words[0], ["help"], "tracker_word"):
        _explain(t)
        return
    name = match_word(t, words[0], _actions, "tracker_word")
    if name is None:
        known = [word_for(t, name, "tracker_word") for name in _listed()]
        raise Refusal("tracker.unknown", text=words[0], hint=suggestion(words[0], known))
    chosen = _actions[name]
    if chosen.gm:
        t.require_gm(f"!i {words[0]}")
    arguments = Arguments(t, chosen.name, words[1:], fields)
    chosen.run(t, arguments)
    arguments.finish()
