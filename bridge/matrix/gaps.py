"""Fetching the events that a sync leaves out."""

import logging
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

import msgspec

from teban.bridge.matrix import events
from teban.bridge.matrix.api import Homeserver, Json, Rejected, patiently, server_of
from teban.core.storage import Notes

log = logging.getLogger(__name__)
_PAGE_EVENTS = 500
#: Synapse fetches this many from another server at a time.
_BACKFILL_EVENTS = 100
_BACKFILL_PAGES = 20
#: The note of when the marks began to be kept. Anything older may have been heard without leaving one.
_BEGAN = "began"


class Gaps:
    """A sync is cut short when there is too much to tell, and when another server returns from an outage.

    That server pushes only its last few events. The rest are in no sync, and appear only when someone scrolls back.
    """

    def __init__(self, server: Homeserver, me: str, marks: Notes) -> None:
        self._server = server
        self._me = me
        #: By room: the time of the latest event that was heard from each other server, on that server's clock.
        self._marks = marks

    async def fill(self, room: str, token: str, section: Json) -> list[Json]:
        """A room's timeline since the token, whole."""
        timeline: list[Json] = section.get("events", [])
        if not section.get("limited") or any(events.is_own_join(event, self._me) for event in timeline):
            return timeline
        query: Json = {"from": token, "to": section["prev_batch"], "dir": "f", "limit": _PAGE_EVENTS}
        timeline = [event async for page in self._pages(room, query) for event in page] + timeline
        known = {event["event_id"] for event in timeline}
        for event in await self._scroll_back(room, section["prev_batch"], set(self._latest(timeline))):
            if event["event_id"] not in known:
                later = (n for n, other in enumerate(timeline) if _time(other) >= _time(event))
                timeline.insert(next(later, len(timeline)), event)
        return list({event["event_id"]: event for event in timeline}.values())

    async def _scroll_back(self, room: str, start: str, servers: set[str]) -> list[Json]:
        """What these servers sent after their marks, latest first."""
        began = self._marks.get(_BEGAN)
        if not (servers and began):
            return []
        marks, found, pages = self._marks_of(room), list[Json](), 0
        async with aclosing(self._pages(room, {"from": start, "dir": "b", "limit": _BACKFILL_EVENTS})) as history:
            async for page in history:
                for event in page:
                    if events.is_own_join(event, self._me):
                        return found
                    if (server := server_of(event["sender"])) in servers:
                        if _time(event) > marks.get(server, int(began)):
                            found.append(event)
                        else:
                            servers.remove(server)
                if not servers or (pages := pages + 1) == _BACKFILL_PAGES:
                    break
        return found

    async def _pages(self, room: str, query: Json) -> AsyncGenerator[list[Json], None]:
        while True:
            try:
                page = await patiently(lambda: self._server.get("rooms", room, "messages", **query))
            except Rejected as error:
                log.warning("cannot read what was missed in %s: %s", room, error)
                return
            yield page["chunk"]
            if page.get("end") in (None, query["from"]):
                return
            query["from"] = page["end"]

    def mark(self, timelines: dict[str, list[Json]]) -> None:
        """Call it in the transaction that stores these events."""
        if self._marks.get(_BEGAN) is None:
            self._marks.set(_BEGAN, str(int(time.time() * 1000)))
        for room, timeline in timelines.items():
            if latest := self._latest(timeline):
                marks = self._marks_of(room)
                marks |= {server: max(at, marks.get(server, 0)) for server, at in latest.items()}
                self._marks.set(room, msgspec.json.encode(marks).decode())

    def _marks_of(self, room: str) -> dict[str, int]:
        return msgspec.json.decode(self._marks.get(room) or "{}", type=dict[str, int])

    def _latest(self, timeline: list[Json]) -> dict[str, int]:
        latest = {server_of(event["sender"]): _time(event) for event in sorted(timeline, key=_time)}
        latest.pop(server_of(self._me), None)
        return latest


def _time(event: Json) -> int:
    return int(event["origin_server_ts"])
