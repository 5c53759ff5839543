"""A plugin's own storage at a table, for what is large or should outlast an undo."""

from typing import Generic, TypeVar

import msgspec

from teban.core.history import encode
from teban.core.storage import Database

T = TypeVar("T")


class Shelves:
    def __init__(self, database: Database) -> None:
        self.execute = database.execute
        #: Plugins look at their shelves after every command, and at most tables find them bare.
        self.is_used = database.memory.remember("shelves", self._is_used)

    def _is_used(self, table_id: int | None, name: str) -> bool:
        query = "SELECT 1 FROM shelves WHERE table_id = ? AND shelf = ?"
        return self.execute(query, (table_id, name)).fetchone() is not None


class Shelf(Generic[T]):
    """Values by key. Writes commit with the command, and a refusal takes them back."""

    def __init__(self, shelves: Shelves, table_id: int | None, name: str, kind: type[T]) -> None:
        self._shelves = shelves
        self._where = (table_id, name)
        self._kind = kind

    def get(self, key: str) -> T | None:
        """The value that was kept, if any."""
        if not self._shelves.is_used(*self._where):
            return None
        query = "SELECT value FROM shelves WHERE table_id = ? AND shelf = ? AND key = ?"
        row = self._shelves.execute(query, (*self._where, key)).fetchone()
        return msgspec.json.decode(row[0], type=self._kind) if row else None

    def keys(self) -> list[str]:
        """Every key, in order."""
        query = "SELECT key FROM shelves WHERE table_id = ? AND shelf = ? ORDER BY key"
        return [key for (key,) in self._shelves.execute(query, self._where)]

    def set(self, key: str, value: T) -> None:
        """Keep a value. In a direct chat with no table there is nowhere to keep it, and nothing happens."""
        stored = encode(value)
        msgspec.json.decode(stored, type=self._kind)
        if self._where[0] is not None:
            self._shelves.execute("INSERT OR REPLACE INTO shelves VALUES (?, ?, ?, ?)", (*self._where, key, stored))

    def delete(self, key: str) -> None:
        """Forget a value, if there is one."""
        query = "DELETE FROM shelves WHERE table_id = ? AND shelf = ? AND key = ?"
        self._shelves.execute(query, (*self._where, key))
