"""One message, or one tick, at one table: who sent it, and the stored state that it works on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from propcache.api import cached_property

from teban.core import saving
from teban.core.errors import Refusal
from teban.core.history import Header, History, Record
from teban.core.journal import Journal
from teban.core.messages import Member, Message, Part, local_part, network_of
from teban.core.names import clean_name, suggestion
from teban.core.rooms import Room
from teban.core.rulebook import Rulebook
from teban.core.speech import GM
from teban.core.state import Game
from teban.core.text import Language
from teban.grammar.commands import fold

if TYPE_CHECKING:
    from teban.core.engine import Engine


class Session:
    """`table_id` is None in a direct chat from someone with no table, or with several and none chosen."""

    def __init__(self, engine: Engine, table_id: int | None, message: Message | None, now: float) -> None:
        self.engine = engine
        self.database = engine.database
        self.table_id = table_id
        self.message = message
        self.now = now
        self.person = engine.rooms.person(message.sender) if message else None
        self.reply_to = (self.person or GM,)
        self.direct = message is not None and message.room is None
        self.file = message.file if message else None
        self.is_live = message is not None and message.sent_at is not None
        self.sent_at = (message and message.sent_at) or now
        #: How much of the work that one message may cause has been done, from 0 to 1.
        self.effort = 0.0
        self.pinned: list[Part] | None = None
        self.reload()

    def reload(self) -> None:
        """Read the table afresh, as after something else has rewritten it."""
        self.history = History(self.database, self.table_id)
        self.record = self.history.record
        self.check_out()

    def check_out(self) -> None:
        """Work from the record's current snapshot."""
        self.use(*self.history.load(self.record.head))

    def use(self, header: Header, stored: bytes | None) -> None:
        host = self.engine.host
        rulebook = host.rulebook(header.ruleset) or host.rulebook("")
        assert rulebook is not None
        self.header, self.stored = header, stored
        self.rulebook: Rulebook = rulebook

    def restore(self, record: Record, header: Header, stored: bytes | None) -> None:
        """Go back to how the table stood before a command."""
        self.record = self.history.record = record
        self.use(header, stored)

    @property
    def language(self) -> Language:
        return self.record.language or self.engine.language

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.database, self.table_id or 0)

    def load_game(self) -> Game:
        self.require_ruleset()
        game = self.engine.recent.take(self.table_id, self.rulebook, self.stored)
        if game is None:
            # An upgrade may write the same game differently, and that is nobody's move.
            game, self.stored = saving.load(self.rulebook, self.header, self.stored)
        return game

    def require_ruleset(self) -> None:
        if self.rulebook.rules.name != self.header.ruleset:
            raise Refusal("ruleset.missing", name=self.header.ruleset)

    def require_table(self) -> None:
        if self.table_id is None and self.message is not None:
            titles = list(self.engine.rooms.tables_of(self.message.sender).values())
            raise Refusal("table.choose" if titles else "table.none", tables=titles)

    # People

    @cached_property
    def rooms(self) -> list[Room]:
        return [] if self.table_id is None else self.engine.rooms.of_table(self.table_id)

    @property
    def sender_as_readers(self) -> tuple[str, ...]:
        """The audiences that mean the sender."""
        return () if self.person is None else (self.person, GM) if self.person in self.record.gms else (self.person,)

    def present(self, person: str) -> Member | None:
        """Someone as they are at this table now. None if they have left."""
        return None if self.table_id is None else self.engine.rooms.at_table(self.table_id, person)

    def address_of(self, person: str) -> str | None:
        """Where a private message for someone goes. None if they have left, and are not expected back."""
        member = self.present(person)
        return member.user if member else self.engine.rooms.awaited(self.table_id, person)

    @property
    def is_moderator(self) -> bool:
        sender = self.message.sender if self.message else ""
        members = [self.engine.rooms.member(room.id, sender) for room in self.rooms]
        return any(member is not None and member.moderator for member in members)

    def name_of(self, person: str) -> str:
        if member := self.present(person):
            return member.name
        if self.message is not None and person == self.person and self.message.name:
            return self.message.name
        return self.record.names.get(person) or local_part(person)

    def remember_name(self, person: str) -> None:
        if self.record.names.get(person) != (name := self.name_of(person)):
            self.record.names = self.record.names | {person: name}

    def find_member(self, typed: str) -> Member:
        """The person meant by an id, a nick or a display name. On its own network an id wins: names can be copied."""
        rooms = self.engine.rooms
        wanted = fold(typed).lstrip("@").rstrip(":,")
        members = [member for room in self.rooms for member in rooms.members(room.id)]
        found = [m for m in members if wanted in [fold(handle).lstrip("@") for handle in m.handles]]
        settled = {network_of(member.user) for member in found}
        found += [m for m in members if fold(m.name) == wanted and network_of(m.user) not in settled]
        people = {rooms.person(member.user): member for member in found}
        if len(people) > 1:
            raise Refusal("user.several", text=typed, users=[(*member.handles, member.name)[0] for member in found])
        for person, member in people.items():
            return Member(person, member.name, member.moderator, member.handles)
        for room in self.rooms:
            if room.open:
                member = Member(f"{network_of(room.id)}/{clean_name(wanted)}", clean_name(typed))
                rooms.enter(room.id, member)
                return member
        raise Refusal("user.unknown", text=typed, hint=suggestion(typed, [member.name for member in members]))
