"""Which rooms exist, which table each belongs to, and who is in them. The bridges keep this current."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from propcache.api import cached_property

from teban.core.messages import Member, local_part
from teban.core.storage import Database, Notes

T = TypeVar("T")
Q = ParamSpec("Q")
_MEMBER_COLUMNS = "members.user, members.name, members.moderator, members.handles"


class Room(NamedTuple):
    id: str
    table_id: int
    title: str
    #: In an open room, such as the terminal's, any name that someone types is a member.
    open: bool


def _member(row: tuple[str, str, int, str]) -> Member:
    user, name, moderator, handles = row
    return Member(user, name, bool(moderator), tuple(handles.split()))


def _remembered(lookup: Callable[Concatenate[Rooms, Q], T]) -> cached_property[Callable[Q, T]]:
    """Every command asks these again."""
    return cached_property(lambda rooms: rooms._database.memory.remember("directory", partial(lookup, rooms)))


class Rooms:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.execute
        self._encrypted = Notes(database, "rooms.encrypted")
        #: For each room that sits at another's table, the table that it had before.
        self._own_tables = Notes(database, "rooms.own_table")

    @_remembered
    def get(self, room: str) -> Room | None:
        row = self._execute("SELECT * FROM rooms WHERE id = ?", (room,)).fetchone()
        return Room(*row) if row else None

    @_remembered
    def of_table(self, table_id: int) -> list[Room]:
        return [Room(*row) for row in self._execute("SELECT * FROM rooms WHERE table_id = ?", (table_id,))]

    def on_network(self, network: str) -> list[Room]:
        query = "SELECT * FROM rooms WHERE id > ?1 || '/' AND id < ?1 || '0'"  # '0' is the character after '/'
        return [Room(*row) for row in self._execute(query, (network,))]

    def all(self) -> list[Room]:
        return [Room(*row) for row in self._execute("SELECT * FROM rooms")]

    @_remembered
    def of_user(self, user: str) -> list[Room]:
        """The rooms that someone is in, under any of their identities."""
        query = "SELECT rooms.* FROM members JOIN rooms ON rooms.id = room WHERE user = ?"
        rooms = {Room(*row) for each in self.identities(self.person(user)) for row in self._execute(query, (each,))}
        return sorted(rooms, key=lambda room: (room.table_id, room.id))

    @_remembered
    def tables_of(self, user: str) -> dict[int, str]:
        """The title of each table that a user is at, by its id."""
        titles: dict[int, str] = {}
        for room in self.of_user(user):
            titles.setdefault(room.table_id, room.title or local_part(room.id))
        return titles

    def member(self, room: str, user: str) -> Member | None:
        query = f"SELECT {_MEMBER_COLUMNS} FROM members WHERE room = ? AND user = ?"
        row = self._execute(query, (room, user)).fetchone()
        return _member(row) if row else None

    def members(self, room: str) -> list[Member]:
        return [_member(row) for row in self._execute(f"SELECT {_MEMBER_COLUMNS} FROM members WHERE room = ?", (room,))]

    @_remembered
    def person(self, user: str) -> str:
        """The id under which tables know a user. It differs only for someone who has joined two identities."""
        row = self._execute("SELECT person FROM identities WHERE user = ?", (user,)).fetchone()
        return str(row[0]) if row else user

    @_remembered
    def identities(self, person: str) -> list[str]:
        """Every user id of a person, the one that spoke last first."""
        # Sorting in SQL sets up a temporary table, which costs more than the rest of the query.
        rows = self._execute("SELECT NOT spoke, user FROM identities WHERE person = ?", (person,))
        return [user for _, user in sorted(rows)] or [person]

    @_remembered
    def at_table(self, table_id: int, person: str) -> Member | None:
        """A person as they are present at a table, with the id that reaches them privately. None if they have left."""
        query = f"SELECT {_MEMBER_COLUMNS} FROM members JOIN rooms ON rooms.id = room WHERE user = ? AND table_id = ?"
        for user in self.identities(person):
            if row := self._execute(query, (user, table_id)).fetchone():
                return _member(row)
        return None

    def in_room(self, room: str, person: str) -> Member | None:
        return next(filter(None, (self.member(room, user) for user in self.identities(person))), None)

    def awaited(self, table_id: int | None, person: str) -> str | None:
        """The id at which private messages wait for someone who has dropped out of a table's rooms for now."""
        rooms = [] if table_id is None else self.of_table(table_id)
        users = self.identities(person)
        return next((user for user in users for room in rooms if self._away(room.id).get(user) is not None), None)

    def _away(self, room: str) -> Notes:
        return Notes(self._database, f"rooms.away {room}")

    def set_away(self, room: str, user: str, away: bool) -> None:
        """Record that someone who is out of a room is expected back, as after a lost connection, or no longer is."""
        self._away(room).set(user, "" if away else None)

    def is_encrypted(self, room: str) -> bool:
        return self._encrypted.get(room) is not None

    def mark_encrypted(self, room: str) -> None:
        """Record that a room is end-to-end encrypted, so that its members are warned before any of it is relayed."""
        if not self.is_encrypted(room):
            self._encrypted.set(room, "")

    def add(self, room: str, title: str = "", *, open: bool = False) -> Room:
        """Know a room by this title, giving it a table of its own if it is new."""
        known = self.get(room)
        if known is not None and known.title == title:
            return known
        with self._database.transaction():
            table_id = known.table_id if known else self.new_table()
            self._execute("INSERT OR REPLACE INTO rooms VALUES (?, ?, ?, ?)", (room, table_id, title, open))
        return Room(room, table_id, title, open)

    def new_table(self) -> int:
        return int(self._execute("INSERT INTO tables (record) VALUES ('{}') RETURNING id").fetchone()[0])

    def enter(self, room: str, member: Member) -> None:
        """Record that someone is in a room, or that their name or rank changed."""
        if self.member(room, member.user) != member:
            with self._database.transaction():
                self._execute(
                    "INSERT OR REPLACE INTO members VALUES (?, ?, ?, ?, ?)",
                    (room, member.user, member.name, member.moderator, " ".join(member.handles)),
                )

    def leave(self, room: str, user: str) -> None:
        with self._database.transaction():
            self._execute("DELETE FROM members WHERE room = ? AND user = ?", (room, user))

    def set_members(self, room: str, members: Iterable[Member]) -> None:
        """Make a room's members exactly these."""
        present, known = set(members), set(self.members(room))
        if present != known:
            with self._database.transaction():
                for member in known - present:
                    self.leave(room, member.user)
                for member in present - known:
                    self.enter(room, member)

    def move(self, old: str, new: str) -> None:
        """Carry a table over to the room that replaces its own."""
        with self._database.transaction():
            if self.get(old) is not None:
                self._execute("DELETE FROM members WHERE room = ?", (old,))
                self._execute("UPDATE OR REPLACE rooms SET id = ? WHERE id = ?", (new, old))
                self._own_tables.set(new, self._own_tables.get(old))
                self._own_tables.set(old, None)

    def is_visiting(self, room: str) -> bool:
        return self._own_tables.get(room) is not None

    def visit(self, room: Room, table_id: int) -> None:
        """Seat a room at another's table. Its own is kept for its return, with its clocks stopped."""
        with self._database.transaction():
            self._own_tables.set(room.id, str(room.table_id))
            self._execute("UPDATE tables SET deadline = NULL WHERE id = ?", (room.table_id,))
            self._execute("UPDATE rooms SET table_id = ? WHERE id = ?", (table_id, room.id))

    def go_home(self, room: str) -> None:
        with self._database.transaction():
            own = self._own_tables.get(room)
            self._own_tables.set(room, None)
            alarms = "SELECT min(value) FROM json_each(CAST(record AS TEXT), '$.alarms')"
            self._execute(f"UPDATE tables SET deadline = ({alarms}) WHERE id = ?", (own,))
            self._execute("UPDATE rooms SET table_id = ? WHERE id = ?", (own, room))
