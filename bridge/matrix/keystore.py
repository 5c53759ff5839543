"""nio's key store, with its writes held back until `commit`."""

import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import peewee
from cachetools import LRUCache
from nio.crypto import InboundGroupSession
from nio.store import SqliteStore

from teban.core.errors import StorageError

_FAILURES = (peewee.PeeweeException, sqlite3.Error, OSError)
#: Enough for every player at a few hundred busy tables.
_ROOM_KEYS_IN_MEMORY = 2000


class _RoomKeys:
    """Stands in for nio's store of room keys, which loads every key ever received and never lets one go."""

    def __init__(self, database: peewee.SqliteDatabase, pickle_key: str) -> None:
        self._database = database
        self._pickle_key = pickle_key
        self._recent: LRUCache[tuple[str, str, str], InboundGroupSession] = LRUCache(_ROOM_KEYS_IN_MEMORY)

    def add(self, session: InboundGroupSession) -> bool:
        self._recent[session.room_id, session.sender_key, session.id] = session
        return True

    def get(self, room: str, sender_key: str, session_id: str) -> InboundGroupSession | None:
        name = (room, sender_key, session_id)
        if name not in self._recent:
            query = (
                "SELECT session, fp_key FROM megolminboundsessions WHERE (room_id, sender_key, session_id) = (?, ?, ?)"
            )
            for pickle, signing_key in self._database.execute_sql(query, name).fetchall():
                self.add(InboundGroupSession.from_pickle(pickle, signing_key, sender_key, room, self._pickle_key))
        return self._recent.get(name)


class KeyStore(SqliteStore):  # type: ignore[misc]
    """nio saves a ratchet, and then the room key that it yielded. A kill or a full disk between the two would lose
    the key for good, so here they commit together, and a failed commit can be repeated.
    """

    def __init__(self, user: str, device: str, path: Path) -> None:
        self._writes: list[Callable[[], None]] = []
        try:
            super().__init__(user, device, str(path.parent), database_name=path.name)
            self.database.pragma("journal_mode", "wal")
            self.database.pragma("busy_timeout", 50)
        except _FAILURES as error:
            raise StorageError(f"cannot open the keys in {path}: {error}") from error

    def commit(self) -> None:
        if self._writes:
            try:
                with self.database.atomic():
                    for write in self._writes:
                        write()
            except _FAILURES as error:
                raise StorageError(f"cannot write the encryption keys: {error}") from error
            self._writes.clear()

    def load_inbound_group_sessions(self) -> _RoomKeys:
        return _RoomKeys(self.database, self.pickle_key)

    def has_room_key(self, session_id: str) -> bool:
        query = "SELECT 1 FROM megolminboundsessions WHERE session_id = ?"
        return self.database.execute_sql(query, (session_id,)).fetchone() is not None

    def save_account(self, *values: Any) -> None:
        self._writes.append(partial(super().save_account, *values))

    def save_session(self, *values: Any) -> None:
        self._writes.append(partial(super().save_session, *values))

    def save_inbound_group_session(self, *values: Any) -> None:
        self._writes.append(partial(super().save_inbound_group_session, *values))

    def save_device_keys(self, *values: Any) -> None:
        self._writes.append(partial(super().save_device_keys, *values))

    # Nobody is there to verify devices, so every device of a member gets the keys.
    def is_device_ignored(self, device: object) -> bool:
        return True

    def is_device_verified(self, device: object) -> bool:
        return False

    def is_device_blacklisted(self, device: object) -> bool:
        return False
