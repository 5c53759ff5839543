"""The SQLite database: its schema, its migrations and its transactions."""

import os
import sqlite3
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from teban.core.errors import StorageError
from teban.core.memory import Memory

#: Script N takes the schema from version N to N + 1. A released script is never edited.
MIGRATIONS = (
    """
    CREATE TABLE tables (id INTEGER PRIMARY KEY, record BLOB NOT NULL, deadline REAL);
    CREATE INDEX tables_by_deadline ON tables (deadline) WHERE deadline IS NOT NULL;
    CREATE TABLE snapshots (id INTEGER PRIMARY KEY, header BLOB NOT NULL, game BLOB NOT NULL);
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, event TEXT, talk INTEGER NOT NULL, entry BLOB NOT NULL
    );
    CREATE INDEX talk_by_event ON journal (event) WHERE talk;
    CREATE TABLE shelves (
        table_id INTEGER NOT NULL, shelf TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,
        PRIMARY KEY (table_id, shelf, key)
    );
    CREATE TABLE rooms (
        id TEXT PRIMARY KEY, table_id INTEGER NOT NULL, title TEXT NOT NULL, open INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX rooms_by_table ON rooms (table_id);
    CREATE TABLE members (
        room TEXT NOT NULL, user TEXT NOT NULL, name TEXT NOT NULL, moderator INTEGER NOT NULL, handles TEXT NOT NULL,
        PRIMARY KEY (room, user)
    ) WITHOUT ROWID;
    CREATE INDEX members_by_user ON members (user);
    CREATE TABLE identities (user TEXT PRIMARY KEY, person TEXT NOT NULL, spoke INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX identities_by_person ON identities (person);
    CREATE TABLE seen (event TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
    CREATE TABLE outbox (
        id INTEGER PRIMARY KEY, network TEXT NOT NULL, address TEXT NOT NULL, table_id INTEGER, at REAL NOT NULL,
        kind TEXT NOT NULL, reply BLOB NOT NULL, batch TEXT
    );
    CREATE INDEX outbox_by_address ON outbox (address);
    CREATE TABLE notes (
        scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (scope, key)
    ) WITHOUT ROWID;
    """,
    # The outbox is short and is read whole for each delivery, so this index only cost every commit a page.
    "DROP INDEX outbox_by_address;",
)
LOCK_WAIT_SECONDS = 0.05
_NESTED = nullcontext()


class _Transaction:
    def __init__(self, connection: sqlite3.Connection, memory: Memory) -> None:
        self._connection = connection
        self._memory = memory

    def __enter__(self) -> None:
        try:
            self._connection.execute("BEGIN IMMEDIATE")
            self._memory.begin(self._connection.execute("PRAGMA data_version").fetchone())
        except BaseException as error:
            self._abandon(error)
            raise

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            self._abandon(error)
            return
        try:
            self._connection.execute("COMMIT")
        except BaseException as failure:
            self._abandon(failure)
            raise

    def _abandon(self, error: BaseException) -> None:
        self._memory.undo()
        self._connection.rollback()
        if isinstance(error, sqlite3.OperationalError):
            raise StorageError(f"cannot write the database: {error}") from error


class Database:
    """One connection. Without a path nothing is kept."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        try:
            if path is not None:
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            self._connection = sqlite3.connect(path or ":memory:", isolation_level=None)
            self.execute = self._connection.execute
            # A commit touches nine or ten pages and changes little in most. An existing file keeps the size it has.
            self.execute("PRAGMA page_size=2048")
            self.execute("PRAGMA journal_mode=WAL")
            self.execute("PRAGMA synchronous=FULL")
            self.execute("PRAGMA temp_store=MEMORY")
            # Erased and redacted talk must leave the file too.
            self.execute("PRAGMA secure_delete=ON")
            self._migrate()
            self.memory = Memory(self._connection)
            self._transaction = _Transaction(self._connection, self.memory)
            self.execute(f"PRAGMA busy_timeout={int(LOCK_WAIT_SECONDS * 1000)}")
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"cannot open the database {path}: {error}") from error

    def _migrate(self) -> None:
        (version,) = self.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise StorageError(f"the database {self.path} was written by a newer teban; upgrade teban to open it")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self._connection.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version={number}; COMMIT;")

    def transaction(self) -> AbstractContextManager[None]:
        """Commit all of the block or none of it. Inside another transaction it is part of that one."""
        return _NESTED if self._connection.in_transaction else self._transaction

    def roll_back_to(self, savepoint: str) -> None:
        self.memory.undo()
        self.execute(f"ROLLBACK TO {savepoint}")

    def close(self) -> None:
        self._connection.close()


class Notes:
    """Small durable values that lie outside any table, such as a network's sync token."""

    def __init__(self, database: Database, scope: str) -> None:
        self._database = database
        self._scope = scope

    def get(self, key: str) -> str | None:
        query = "SELECT value FROM notes WHERE scope = ? AND key = ?"
        row = self._database.execute(query, (self._scope, key)).fetchone()
        return str(row[0]) if row else None

    def items(self) -> list[tuple[str, str]]:
        return self._database.execute("SELECT key, value FROM notes WHERE scope = ?", (self._scope,)).fetchall()

    def set(self, key: str, value: str | None) -> None:
        """Keep a value, or forget it when given None."""
        with self._database.transaction():
            if value is None:
                self._database.execute("DELETE FROM notes WHERE scope = ? AND key = ?", (self._scope, key))
            else:
                self._database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (self._scope, key, value))
