"""Answers that every command asks the database for, kept until the rows that they came from change."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any, TypeVar, cast
from weakref import WeakSet

F = TypeVar("F", bound=Callable[..., Any])

#: The SQL tables that each kind of answer is read from.
_SOURCES = {"directory": ("rooms", "members", "identities"), "shelves": ("shelves",)}
_ANSWERS_PER_LOOKUP = 2_048


class Memory:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._lookups: dict[str, WeakSet[Any]] = {kind: WeakSet() for kind in _SOURCES}
        self._changed: set[str] = set()
        self._data_version: object = None
        # sqlite3 hides this reference from the cycle collector, so the connection must not be kept here.
        connection.create_function("forget", 1, self._forget)
        for kind, tables in _SOURCES.items():
            for table, event in product(tables, ("INSERT", "UPDATE", "DELETE")):
                connection.execute(
                    f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN SELECT forget('{kind}'); END"
                )

    def remember(self, kind: str, lookup: F) -> F:
        """The same lookup, asked once. Callers must not change what it gives them."""
        remembered = lru_cache(_ANSWERS_PER_LOOKUP)(lookup)
        self._lookups[kind].add(remembered)
        return cast(F, remembered)

    def begin(self, data_version: object) -> None:
        """A transaction has begun. SQLite's data version differs once another process has written."""
        if data_version != self._data_version:
            self._data_version = data_version
            for kind in _SOURCES:
                self._forget(kind)
        self._changed.clear()

    def undo(self) -> None:
        """Some or all of the transaction is being rolled back, which sets off no trigger."""
        for kind in tuple(self._changed):
            self._forget(kind)

    def _forget(self, kind: str) -> None:
        self._changed.add(kind)
        for lookup in self._lookups[kind]:
            lookup.cache_clear()
