"""What a bridge calls: a message or a clock tick goes in, and committed replies come out. It does no network I/O."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from teban.core.dice import Faces, random_face
from teban.core.history import History
from teban.core.host import Host
from teban.core.journal import Journal
from teban.core.messages import Message, Outcome, Reply
from teban.core.outbox import Outbox
from teban.core.referee import Referee
from teban.core.rooms import Rooms
from teban.core.saving import RecentGames
from teban.core.session import Session
from teban.core.shelf import Shelves
from teban.core.speech import GM
from teban.core.storage import Database, Notes
from teban.core.table import Table
from teban.core.text import Language, Text
from teban.grammar.commands import PREFIXES, fold


class Engine:
    """With `queue=False` the caller delivers each outcome's replies itself, and none waits in the outbox."""

    def __init__(
        self,
        database: Database,
        *,
        language: Language = "en",
        plugin_files: Sequence[Path] = (),
        host: Host | None = None,
        faces: Faces = random_face,
        clock: Callable[[], float] | None = None,
        queue: bool = True,
    ) -> None:
        self.database = database
        self.language = language
        self.host = host or Host(plugin_files)
        self.faces = faces
        self.clock = clock or (lambda: time.time())
        self.rooms = Rooms(database)
        self.outbox = Outbox(database)
        self.shelves = Shelves(database)
        self.recent = RecentGames()
        #: The table that each person means in a direct chat.
        self.chosen = Notes(database, "table")
        self.queues = queue

    def handle(self, message: Message) -> Outcome:
        """Run a message in one transaction. Raises only StorageError, and then nothing has changed."""
        execute = self.database.execute
        with self.database.transaction():
            if message.id is not None and execute("SELECT 1 FROM seen WHERE event = ?", (message.id,)).fetchone():
                return Outcome()
            session = Session(self, self._table_for(message), message, self.clock())
            outcome = Referee(session).hear(message)
            if outcome is None:
                return Outcome()
            if message.id is not None:
                execute("INSERT INTO seen VALUES (?, ?)", (message.id, session.now))
            return self._post(session, outcome)

    def _post(self, session: Session, outcome: Outcome) -> Outcome:
        if self.queues:
            for reply in outcome.replies:
                self.outbox.add(reply, session.table_id, session.now)
        return outcome

    def _table_for(self, message: Message) -> int | None:
        if message.room is not None:
            return (self.rooms.get(message.room) or self.rooms.add(message.room)).table_id
        tables = list(self.rooms.tables_of(message.sender))
        if len(tables) > 1:
            chosen = self.chosen.get(self.rooms.person(message.sender))
            # A room that only rolls dice has no GM, and nothing to say in private.
            tables = [table_id for table_id in tables if str(table_id) == chosen] or [
                table_id for table_id in tables if History(self.database, table_id).record.gms
            ]
        return tables[0] if len(tables) == 1 else None

    def language_at(self, address: str) -> Language:
        """The language of a room's table, or of the table that a user's direct messages go to."""
        room = self.rooms.get(address)
        table_id = room.table_id if room else self._table_for(Message(sender=address, text="", room=None))
        return History(self.database, table_id).record.language or self.language

    def takes_file(self, text: str) -> bool:
        """Whether a message holds a command that reads an attachment, so that no other is downloaded."""
        lines = [line.strip() for line in text.splitlines()]
        words = [word for line in lines if line.startswith(PREFIXES) for word in line[1:].split(maxsplit=1)[:1]]
        plugins = [*self.host.extensions, *self.host.rulesets.values()]
        names = {fold(w) for p in plugins for c in p.commands if c.takes_block for w in (c.name, *c.aliases)}
        return any(fold(word) in names for word in words)

    def act(self, table_id: int, action: Callable[[Table], None]) -> Outcome:
        """Do something at a table that nobody typed."""
        with self.database.transaction():
            session = Session(self, table_id, None, self.clock())
            return self._post(session, Referee(session).act(action))

    def next_deadline(self) -> float | None:
        query = "SELECT min(deadline) FROM tables WHERE deadline IS NOT NULL"
        deadline: float | None = self.database.execute(query).fetchone()[0]
        return deadline

    def tick(self) -> Outcome:
        """Wake every plugin whose time has come."""
        replies: list[Reply] = []
        fault, now = None, self.clock()
        for (table_id,) in self.database.execute("SELECT id FROM tables WHERE deadline <= ?", (now,)).fetchall():
            with self.database.transaction():
                # The alarm is cleared apart from the waking, so that a plugin that fails is not woken for ever.
                history = History(self.database, table_id)
                alarms = history.record.alarms
                history.record.alarms = {name: when for name, when in alarms.items() if when > now}
                history.save()
                outcome = self.act(table_id, partial(_wake, set(alarms) - set(history.record.alarms)))
            replies += outcome.replies
            fault = outcome.fault or fault
        return Outcome(tuple(replies), fault=fault)

    def announce(self, room: str, text: Text) -> Outcome:
        """Say something at a room's table, in its language."""
        return self.act((self.rooms.get(room) or self.rooms.add(room)).table_id, lambda t: t.reply(text))

    def greet(self, room: str) -> Outcome:
        return self.announce(room, Text("guide.greeting"))

    def undeliverable(self, table_id: int | None, user: str) -> Outcome:
        """Tell a table's GM that a private message did not reach someone, and nothing of what it said."""
        person = self.rooms.person(user)

        def warn(t: Table) -> None:
            if person not in t.gms:
                t.tell(GM, "user.undeliverable", name=t.name_of(person))

        return Outcome() if table_id is None else self.act(table_id, warn)

    def redact(self, room: str, event: str) -> None:
        """Take a deleted message's talk out of the log."""
        if known := self.rooms.get(room):
            with self.database.transaction():
                Journal(self.database, known.table_id).redact(event)


def _wake(names: set[str], t: Table) -> None:
    for plugin in t.rulebook.plugins:
        if plugin.name in names:
            plugin.on_wake.run(t)
