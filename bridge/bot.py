"""`teban run`: the bot on every configured network."""

import asyncio
import logging
import os
import signal
import sqlite3
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from teban.bridge import config as configuration
from teban.bridge.config import Config
from teban.bridge.fatal import Fatal, if_full, report
from teban.bridge.hub import Hub
from teban.bridge.setup import write_first_config
from teban.core.errors import StorageError
from teban.core.storage import Database

log = logging.getLogger(__name__)
SHUTDOWN_SECONDS = 3.0
#: Every query hands the interpreter to a thread that is drawing a map, for this long. Python's own 5 ms add up.
THREAD_TURN_SECONDS = 0.0002
Job = Callable[[], Coroutine[None, None, None]]


def run(config_path: Path | None = None) -> int:
    """Serve until SIGTERM or Ctrl-C, and return the exit code."""
    from teban.core.engine import Engine

    os.umask(0o077)
    sys.setswitchinterval(THREAD_TURN_SECONDS)
    _start_logging()
    path = config_path or configuration.DEFAULT_PATH
    try:
        if not path.exists():
            write_first_config(path)
        config = configuration.load(path)
        for plugin in config.plugins:
            if not plugin.is_file():
                raise Fatal(f"{path}: there is no plugin file {plugin}")
        with _exclusive(config.data), closing(Database(config.database)) as database:
            hub = Hub(Engine(database, language=config.language, plugin_files=config.plugins))
            asyncio.run(_serve(hub, _jobs(config, hub)))
    except Fatal as error:
        return report(error)
    except StorageError as error:
        return report(Fatal(f"{error}{if_full(config.data)}"))
    except KeyboardInterrupt:
        return 130
    return 0


def _start_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.raiseExceptions = False  # a log on a full disk loses its lines, and must not gain tracebacks for them
    logging.getLogger("teban").setLevel(logging.INFO)
    for library in ("nio", "peewee"):  # their messages quote events and keys
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """Hold the data folder. SQLite's lock works on every system and dies with its process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        lock = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)
        lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
    except PermissionError as error:
        raise Fatal(f"cannot use the data folder {folder}: it must belong to the user that runs teban") from error
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.Error) and error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Fatal(f"another teban is already running on {folder}; stop it first") from error
        raise Fatal(f"cannot use the data folder {folder}: {error}") from error
    with closing(lock):
        yield


def _jobs(config: Config, hub: Hub) -> list[Job]:
    """Each network's libraries are imported only if it is configured."""
    jobs: list[Job] = [hub.keep_time]
    if config.matrix is not None:
        from teban.bridge.matrix.network import MatrixNetwork

        jobs.append(MatrixNetwork(config.matrix, config.data, hub).serve)
    if config.irc:
        from teban.bridge.irc.network import serve

        jobs += [partial(serve, name, network, hub) for name, network in config.irc.items()]
    return jobs


async def _serve(hub: Hub, jobs: list[Job]) -> None:
    stop = asyncio.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # on Windows, Ctrl-C arrives as KeyboardInterrupt
            asyncio.get_running_loop().add_signal_handler(signal_number, stop.set)
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job()) for job in jobs]
            await stop.wait()
            await hub.finish(SHUTDOWN_SECONDS)
            for task in tasks:
                task.cancel()
    except* (Fatal, StorageError) as fatal:
        cause: BaseException = fatal
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise cause from None
    log.info("stopped")
