"""Saying things, and to whom."""

from __future__ import annotations

from collections.abc import Iterable

from teban.core.messages import Part
from teban.core.speech import Audience, Speech, actors_in, readers
from teban.core.state import A
from teban.core.table.people import People
from teban.core.text import Catalogue, Text

#: A catalogue key or a plain template, a `Text`, or a `Part`. What users typed goes in the values beside it.
Words = str | Text | Part


def _words(what: Words, values: dict[str, object]) -> Text | Part:
    return Text(what, **values) if isinstance(what, str) else what


class Speaking(People[A]):
    catalogue: Catalogue
    speech: Speech
    revealed: bool

    def render(self, text: Text) -> str:
        """A text in the table's language."""
        return self.catalogue.render(text, self.language)

    def title_of(self, command: str) -> str:
        """How to type a command in the table's language, such as !移動 for "move"."""
        return self._whole.rulebook.commands[command].title(self._whole)

    def say(self, what: Words, /, **values: object) -> None:
        """Tell the room or, inside a closed procedure, those present.

        If it names a character (pass the actor itself) that they cannot see, only its owner and the GM hear.
        """
        words = _words(what, values)
        self.speech.add(self.speech.witnesses(actors_in([words])), words)

    def tell(self, audience: Audience, what: Words, /, **values: object) -> None:
        """Tell some people in private, and keep it in their log."""
        to = readers(audience)
        self.revealed |= self.user in to
        self.speech.add(to, _words(what, values))

    def reply(self, what: Words, /, **values: object) -> None:
        """Answer where the command was typed, with nothing that `t.view` does not show. It is not logged."""
        self.speech.add(self.session.reply_to if self.private else None, _words(what, values), logged=False)

    def whisper(self, what: Words, /, **values: object) -> None:
        """Answer the sender in private, wherever they typed. It is not logged."""
        self.speech.add(self.session.reply_to, _words(what, values), logged=False)

    def go_private(self) -> None:
        """What was typed proves to be a secret: answer in private, and warn the sender if the room could read it."""
        if not self.private:
            self.private = True
            self.reply("act.exposed")

    def pin(self, parts: Iterable[Part]) -> None:
        """Replace the room's pinned message, where the network has one. No parts takes it down."""
        self.session.pinned = list(parts)
