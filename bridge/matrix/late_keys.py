"""Room keys for people whose server was away when a message was sent. The room does not wait for them."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import msgspec

from teban.bridge.backoff import Alarm, stored
from teban.bridge.delivery import Later, Throttled
from teban.bridge.matrix.api import Json, Rejected
from teban.core.storage import Notes

KEEP_SECONDS = 7 * 24 * 3600


class _Debt(msgspec.Struct):
    user: str
    #: The content of an `m.room_key`.
    key: Json
    at: float = msgspec.field(default_factory=time.time)


class LateKeys:
    def __init__(self, notes: Notes) -> None:
        self.alarm = Alarm()
        self._notes = notes

    async def owe(self, user: str, key: Json) -> None:
        debt = msgspec.json.encode(_Debt(user, key)).decode()
        await stored(lambda: self._notes.set(f"{user} {key['session_id']}", debt))
        self.alarm.ring()

    async def run(self, give: Callable[[str, Json], Awaitable[bool]], retry_seconds: float) -> None:
        """`give` says whether the user's server was there."""
        while True:
            debts = self._notes.items()
            for name, kept in debts:
                debt = msgspec.json.decode(kept, type=_Debt)
                with suppress(Later, Throttled, Rejected):
                    if time.time() - debt.at > KEEP_SECONDS or await give(debt.user, debt.key):
                        await stored(partial(self._notes.set, name, None))
            await self.alarm.wait(retry_seconds if debts else None)
