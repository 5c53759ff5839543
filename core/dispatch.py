"""From one typed line to the function that it calls."""

from __future__ import annotations

from collections.abc import Callable
from string import ascii_lowercase, digits
from typing import TYPE_CHECKING, Any

from teban.core import acting, answers, limits
from teban.core.command import Command
from teban.core.errors import Refusal
from teban.core.names import WORDS_IN_A_NAME, near_miss
from teban.core.text import Text
from teban.grammar.commands import PREFIXES, CommandLine, Word, command_name, fold, parse_command

if TYPE_CHECKING:
    from teban.core.table import Table

_PLAIN = ascii_lowercase + digits


def unknown_command(t: Table, word: str) -> Refusal:
    hint = near_miss("!" + word, ["!" + name for name in t.rulebook.commands])
    return Refusal("act.unknown", word=word[: limits.NAME_LENGTH], hint=hint)


class Dispatch:
    """Runs one line. `following` gives the rest of the message, which a command such as `!import` may take."""

    def __init__(self, t: Table, following: Callable[[], str]) -> None:
        self._t = t
        self._following = following
        t.dispatch = self
        self.took_rest = False
        #: A private command was typed where the room could read it.
        self.exposed = False

    def run(self) -> bool:
        """False if the line was only talk."""
        t, line = self._t, self._t.line
        if not line.startswith(PREFIXES):
            return len(line) <= limits.LINE_LENGTH and (answers.offer(t, line) or self._offer(line))
        text = line[1:].lstrip()
        if not text:
            return False
        # Only the name is parsed until it is known that the command takes no pasted block.
        name = command_name(text[: limits.LINE_LENGTH])
        command = t.rulebook.commands.get(name)
        if command is not None and command.takes_block:
            self.took_rest = True
            start = len(text.split(maxsplit=1)[0])
            self._call(command, CommandLine(name, (Word(text[start:], start),), text))
            return True
        if command is None and len(line) > limits.LINE_LENGTH:
            return False
        limits.check(len(line), limits.LINE_LENGTH, "line")
        return self._run(parse_command(text), hint=text == line[1:] and text[0].isalpha())

    def hear(self, text: str) -> bool:
        return answers.offer_dice(self._t, text) or self._offer(text)

    def _offer(self, text: str) -> bool:
        t = self._t
        return any(listen(t, text) for plugin in t.rulebook.plugins for listen in plugin.listen.functions)

    def _run(self, line: CommandLine, *, hint: bool) -> bool:
        t = self._t
        if not line.arguments and answers.offer_word(t, line.name):
            return True
        command = t.rulebook.commands.get(line.name)
        if command is not None:
            self.took_rest |= command.takes_block
            self._call(command, line)
        elif not self.hear(line.text):
            if not hint or not (t.header.ruleset or t.session.direct or t.acting_as):
                return False
            t.session.require_table()
            if spaced := self._with_missing_space(line):
                return self._run(spaced, hint=False)
            raise unknown_command(t, line.name)
        return True

    def _with_missing_space(self, line: CommandLine) -> CommandLine | None:
        """Japanese runs words together, as in !移動C3. What follows must be a name or a number, not a verb's ending."""
        t, typed = self._t, line.text.split(maxsplit=1)[0]
        for end in range(min(len(typed) - 1, limits.NAME_LENGTH), 0, -1):
            name, rest = fold(typed[:end]), fold(typed[end:])
            command = None if name.isascii() else t.rulebook.commands.get(name)
            if command is None or command.takes_block:
                continue
            if rest[0] in _PLAIN or t.view.named(rest) or t.map.lookup(rest):
                return parse_command(f"{line.text[:end]} {line.text[end:]}")
        return None

    def run_as(self, name: str, text: str) -> None:
        t = self._t
        name, text = self._whole_name(name, text)
        text = text.lstrip("".join(PREFIXES)).strip()
        if not text or t.acting_as is not None:
            raise t.rulebook.commands["as"].misuse(t, "usage.missing", what=Text("parameter.command"))
        line = parse_command(text)
        if (command := t.rulebook.commands.get(line.name)) is not None:
            self._go_private(command)
        actor = t.view.find(name)
        t.require_control(actor)
        t.acting_as = actor
        self._run(line, hint=True)

    def _whole_name(self, first: str, text: str) -> tuple[str, str]:
        """An unquoted name runs on into the following words if they spell a character's."""
        t = self._t
        for count in range(WORDS_IN_A_NAME - 1, 0, -1):
            *words, rest = text.split(maxsplit=count) or [""]
            if words:
                command = t.rulebook.commands.get(command_name(rest).lstrip(PREFIXES[0]))
                view = t.view_of(t.user) if command and self._is_private(command) else t.view
                if view.named(name := " ".join([first, *words])):
                    return name, rest
        return first, text

    def _is_private(self, command: Command) -> bool:
        return command.private or command.name in self._t.rules.private

    def _go_private(self, command: Command) -> None:
        if not self._t.private and self._is_private(command):
            self._t.private = self.exposed = True

    def _call(self, command: Command, line: CommandLine) -> None:
        self.perform(command, lambda: command.bind(self._t, line, self._following() if self.took_rest else ""))

    def perform(self, command: Command, arguments: Callable[[], tuple[list[Any], dict[str, Any]]]) -> None:
        """The arguments are read only once the sender is known to have the right."""
        t = self._t
        t.exert(0)
        if not command.anywhere:
            t.session.require_table()
        self._go_private(command)
        if command.gm:
            t.require_gm(command.title(t))
        me = self._me(command)
        values, keywords = arguments()
        if command.spends:
            t.spend(me[0], *command.spends)
        t.in_procedure = bool(command.during)
        command.function(t, *me, *values, **keywords)

    def _me(self, command: Command) -> list[Any]:
        t = self._t
        if command.me is None and not command.during:
            return []
        actors = acting.candidates(t, command)
        if command.me is None:
            wait = t.wait
            if actors or (t.is_gm and wait is not None and wait.name in command.during):
                return []
        if not actors or command.me is None:
            raise acting.not_now(t, command) if command.during else Refusal("act.no_character")
        me = actors if command.me.item else acting.choose(t, command, actors)
        # Refusals would name a hidden character, or its numbers, to the room.
        t.private |= not any(map(t.room.sees, me if isinstance(me, list) else [me]))
        return [me]
