"""What people have said and the engine has not yet heard. It runs in order, but for pastes and floods."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

import msgspec

from teban.bridge.irc.roster import Client
from teban.bridge.shares import Shares
from teban.core.files import MAX_FILE_BYTES
from teban.core.messages import Reply

if TYPE_CHECKING:
    from teban.core.engine import Engine

#: IRC has no message of several lines, so a paste ends at a pause. Clients send one at up to 2.2 s a line.
PASTE_PAUSE_SECONDS = 3.0
#: Someone with this much in unsent replies, about a dozen lines, waits until they are out while others go first.
FAIR_SHARE_BYTES = 4000
#: Any more of one person's lines are ignored until these have run.
WAITING_LINES = 100
_UNMERGEABLE_LINE_BYTES = 330


@dataclass
class Speech:
    client: Client
    #: None in private.
    channel: str | None
    text: str
    emote: bool
    heard_at: float = field(default_factory=time.time)
    number: int = 0
    #: Until then, on the monotonic clock, the speaker's next lines are part of this.
    open_until: float = 0.0


@dataclass
class _Lane:
    """One connection's words in one place."""

    queue: deque[Speech] = field(default_factory=deque)
    overflowed: bool = False


def _ends_in_json(command: str) -> bool:
    """Whether a command is followed by a whole JSON object, so that no more of the paste can be on its way."""
    try:
        msgspec.json.decode("".join(command.split(maxsplit=1)[1:]), type=dict)
    except msgspec.DecodeError:
        return False
    return True


class Inbox:
    def __init__(self, engine: "Engine", network: str, is_joined: Callable[[str], object]) -> None:
        #: News, which its reader empties: those whose lines have begun to be ignored.
        self.overflowed: list[Client] = []
        self._engine = engine
        self._shares: Shares[tuple[Client, str | None]] = Shares(engine.outbox, network, FAIR_SHARE_BYTES)
        self._is_joined = is_joined
        self._lanes: dict[tuple[Client, str | None], _Lane] = {}
        self._numbers = count()

    def add(self, speech: Speech) -> None:
        lane, now = self._lanes.setdefault((speech.client, speech.channel), _Lane()), time.monotonic()
        if lane.queue and (paste := lane.queue[-1]).open_until > now and not speech.emote:
            paste.open_until = now + PASTE_PAUSE_SECONDS
            if len(paste.text) <= MAX_FILE_BYTES:  # one line past it is enough to have it refused
                paste.text += f"\n{speech.text}"
        elif len(lane.queue) < WAITING_LINES:
            speech.number = next(self._numbers)
            if not speech.emote and self._engine.takes_file(speech.text) and not _ends_in_json(speech.text):
                speech.open_until = now + PASTE_PAUSE_SECONDS
            lane.queue.append(speech)
        elif not lane.overflowed:
            lane.overflowed = True
            self.overflowed.append(speech.client)

    def speakers(self) -> list[Client]:
        return [client for (client, _), lane in self._lanes.items() if lane.queue]

    def seconds_to_next_paste(self) -> float | None:
        now = time.monotonic()
        ends = [lane.queue[0].open_until for lane in self._lanes.values() if lane.queue]
        return min((end - now for end in ends if end > now), default=None)

    def first(self) -> Speech | None:
        """What should run now. It stays here until `finish`, since the database may refuse it."""
        if not self._lanes:
            return None
        overdrawn = self._shares.overdrawn()
        for (client, channel), lane in list(self._lanes.items()):
            if (client, channel) in overdrawn and channel is not None and channel not in client.channels:
                lane.queue.clear()  # a kick ends a flood
            if not (lane.queue or (client, channel) in self._shares):
                del self._lanes[client, channel]
        now = time.monotonic()
        heads = [lane.queue[0] for speaker, lane in self._lanes.items() if lane.queue and speaker not in overdrawn]
        return min((head for head in heads if head.open_until <= now), key=lambda head: head.number, default=None)

    def finish(self, speech: Speech, replies: tuple[Reply, ...]) -> None:
        speaker = speech.client, speech.channel
        self._lanes[speaker].queue.popleft()
        for reply in replies:
            # Replies to others may wait for days, and that is not the speaker's doing.
            if reply.kind == "game" and (reply.to == speech.client.user or self._is_joined(reply.to)):
                size = sum(
                    len(part.text.splitlines()) * _UNMERGEABLE_LINE_BYTES if part.monospace else len(part.text.encode())
                    for part in reply.parts
                )
                self._shares.charge(speaker, size, [reply.to])
