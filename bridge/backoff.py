"""Waiting, and trying again."""

import asyncio
import logging
import random
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from teban.core.errors import StorageError

log = logging.getLogger(__name__)
T = TypeVar("T")


class Backoff:
    """Delays that double up to a ceiling, with jitter so that many clients do not return at once."""

    def __init__(self, first: float = 0.5, longest: float = 30.0) -> None:
        self._first = first
        self._longest = longest
        self.failures = 0

    def next(self) -> float:
        delay = min(self._first * 2.0 ** min(self.failures, 30), self._longest)
        self.failures += 1
        return delay * random.uniform(0.75, 1.0)

    async def wait(self) -> None:
        await asyncio.sleep(self.next())

    def reset(self) -> None:
        self.failures = 0


class Alarm:
    """Lets one task sleep until there is work for it. A ring while it is awake is not lost."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def ring(self) -> None:
        self._event.set()

    async def wait(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        self._event.clear()


async def stored(write: Callable[[], T]) -> T:
    """Call `write` until the database takes it, waiting out a full disk or a lock."""
    backoff, trouble = Backoff(0.1, 3.0), ""
    while True:
        try:
            result = write()
        except StorageError as error:
            if not trouble:
                log.error("%s; waiting until it can be written", trouble := str(error))
            await backoff.wait()
        else:
            if trouble:  # a log on the same disk has lost the first line
                log.info("writing again, after this: %s", trouble)
            return result
