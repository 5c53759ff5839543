"""A table's stored record, and the ring of snapshots that undo steps through."""

from typing import Any

import msgspec
from msgspec import Struct

from teban.core import limits
from teban.core.storage import Database
from teban.core.text import Language

encode = msgspec.json.Encoder().encode


class Shown(Struct, array_like=True, frozen=True):
    """What an audience was last told of the wait, so that it is told again only when that changes."""

    prompt: int = 0
    briefing: int = 0
    called: tuple[str, ...] = ()


class Record(Struct, omit_defaults=True):
    """What lies outside undo. Its collections are replaced, never changed in place, so a shallow copy is a backup."""

    gms: tuple[str, ...] = ()
    language: Language | None = None
    #: The current snapshot, and the oldest and newest that can be reached. Snapshot 0 is the empty table.
    head: int = 0
    oldest: int = 0
    newest: int = 0
    #: Players cannot undo this snapshot or any before it.
    locked: int = 0
    #: The player whose own undo may be redone by them.
    undone_by: str | None = None
    entries: int = 0
    #: The journal entry in which play last ended, and the last one whose secrets everyone may read.
    ended: int = 0
    released: int = 0
    #: What to call GMs and players who are no longer in the room.
    names: dict[str, str] = {}
    shown: dict[str, Shown] = {}
    #: When each plugin asked to be woken.
    alarms: dict[str, float] = {}


class Header(Struct, omit_defaults=True):
    """The part of a snapshot that can be read without its ruleset."""

    ruleset: str = ""
    version: int = 1
    options: dict[str, Any] = {}
    #: Where each random table is shelved, by its name.
    tables: dict[str, str] = {}
    started: bool = False
    asking: bool = False
    #: Who made this snapshot and, if the room saw it, what they typed.
    author: str | None = None
    typed: str = ""
    #: What they did to the log stays done after an undo.
    lasting: bool = False


_decode_record = msgspec.json.Decoder(Record).decode
_decode_header = msgspec.json.Decoder(Header).decode
_RING = limits.UNDO_STEPS + 1
#: A table that no room sits at, such as a linked channel's own, has its clocks stopped.
_SET_DEADLINE = "UPDATE tables SET deadline = (SELECT ?1 FROM rooms WHERE table_id = ?2) WHERE id = ?2"


class History:
    def __init__(self, database: Database, table_id: int | None) -> None:
        self._execute = database.execute
        self._table_id = table_id or 0
        row = self._execute("SELECT record FROM tables WHERE id = ?", (table_id,)).fetchone()
        self.record = _decode_record(row[0]) if row else Record()
        self._stored = row[0] if row else encode(self.record)
        self._had_alarms = bool(self.record.alarms)

    def _row(self, number: int) -> int:
        return self._table_id << 16 | number % _RING

    def load(self, number: int) -> tuple[Header, bytes | None]:
        if number == 0:
            return Header(), None
        header, game = self._execute("SELECT header, game FROM snapshots WHERE id = ?", (self._row(number),)).fetchone()
        return _decode_header(header), game

    def push(self, header: Header, game: bytes) -> None:
        record = self.record
        record.head = record.newest = record.head + 1
        record.oldest = max(record.oldest, record.head - limits.UNDO_STEPS)
        record.undone_by = None
        self._execute(
            "INSERT INTO snapshots VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET header = ?2, game = ?3",
            (self._row(record.head), encode(header), game),
        )

    def save(self) -> None:
        stored = encode(self.record)
        if stored != self._stored:
            self._execute("UPDATE tables SET record = ? WHERE id = ?", (stored, self._table_id))
            if self.record.alarms or self._had_alarms:
                self._execute(_SET_DEADLINE, (min(self.record.alarms.values(), default=None), self._table_id))
