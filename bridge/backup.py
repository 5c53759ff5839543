"""`teban backup`: a consistent copy of the data folder, made while the bot runs."""

import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from teban.bridge import config as configuration
from teban.bridge.config import DATABASE_NAME, KEYS_NAME
from teban.bridge.fatal import Fatal, if_full, report
from teban.bridge.words import notify
from teban.core.errors import StorageError
from teban.core.storage import Database, Notes

if TYPE_CHECKING:
    from teban.core.engine import Engine

MATRIX_NOTES = "matrix"
#: Each network's note of when the copy was made, by which a bot that starts from it knows that the world has moved on.
RESTORED = "restored"


def backup(config_path: Path | None, destination: Path) -> int:
    """Write a new folder that can stand in for the data folder, and return the exit code."""
    try:
        config = configuration.load(config_path)
        data = config.data
        if not (data / DATABASE_NAME).exists():
            raise Fatal(f"there is nothing to back up in {data}")
        if destination.exists() and not (destination.is_dir() and not any(destination.iterdir())):
            raise Fatal(f"{destination} already exists; name a new folder")
        try:
            _copy_folder(data, destination, [MATRIX_NOTES, *(f"irc.{name}" for name in config.irc)])
        except (sqlite3.Error, StorageError) as error:
            raise Fatal(f"cannot back up to {destination}: {error}{if_full(data)}") from error
    except Fatal as error:
        return report(error)
    except OSError as error:
        return report(Fatal(f"cannot back up to {destination}: {error}"))
    print(f"Backed up {data} to {destination}.")
    return 0


def announce_restore(engine: "Engine", to: str, backed_up_at: float, *, private: bool = False) -> None:
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(backed_up_at))
    notify(engine, to, "backup.restored", private=private, when=when)


def _copy_folder(data: Path, destination: Path, networks: list[str]) -> None:
    made_at = time.time()
    destination.parent.mkdir(parents=True, exist_ok=True)
    unfinished = Path(tempfile.mkdtemp(prefix=".teban-backup-", dir=destination.parent))
    try:
        # The keys go second, so that they cover every message that the database has taken in.
        for name in (DATABASE_NAME, KEYS_NAME):
            if (data / name).exists():
                _copy_database(data / name, unfinished / name)
        with closing(Database(unfinished / DATABASE_NAME)) as copy:
            for network in networks:
                Notes(copy, network).set(RESTORED, str(made_at))
        if destination.exists():
            destination.rmdir()
        unfinished.rename(destination)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _copy_database(source: Path, target: Path) -> None:
    target.touch(0o600)
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
