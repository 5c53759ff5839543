"""Finding or making the room in which one user, and nobody else, can be told something."""

import asyncio
import time
from contextlib import suppress

from teban.bridge.backoff import stored
from teban.bridge.delivery import Later, Throttled, Undeliverable
from teban.bridge.matrix.api import Homeserver, Json, Rejected, Unreachable, field, server_of
from teban.bridge.matrix.directory import Directory
from teban.bridge.matrix.encryption import MEGOLM, Encryption
from teban.bridge.matrix.state import DIRECT_MARK, RoomState

#: How long a message waits for someone who cannot be invited or given its key, or for a room that mutes the bot.
PATIENCE_SECONDS = 120.0
INVITE_RETRY_SECONDS = 60.0
#: How long a first message waits for its reader's server to return, and for a reader who must be there to get it.
ARRIVAL_SECONDS = 900.0
_LOOK_SECONDS = 0.5
#: Time for a client that has just joined to look up the bot's device.
_SETTLE_SECONDS = 1.5
_MEGOLM = {"type": "m.room.encryption", "content": {"algorithm": MEGOLM}}
#: Someone who is invited later cannot scroll back to the secrets.
_NO_HISTORY = {"type": "m.room.history_visibility", "content": {"history_visibility": "invited"}}


class DirectChats:
    def __init__(self, server: Homeserver, directory: Directory, encryption: Encryption) -> None:
        self._server = server
        self._directory = directory
        self._encryption = encryption
        self._listing = asyncio.Lock()
        self._list_path = ("user", directory.me, "account_data", "m.direct")
        #: By user: the chat that they have yet to join, and until when their messages wait for that.
        self._awaited: dict[str, tuple[str, float]] = {}

    def awaited(self) -> list[str]:
        return [user for user, (_, until) in self._awaited.items() if until > time.monotonic()]

    async def room_for(self, user: str) -> RoomState:
        if user in self._awaited:
            await self._see_in(user)
        room = await self._find_or_create(user)
        waited = self._awaited.get(user, ("", 0.0))[0] == room.id
        if user not in room.joined and not waited and await self._would_miss_it(room, user):
            self._awaited[user] = room.id, time.monotonic() + ARRIVAL_SECONDS
            raise Later("they have not joined yet", seconds=_LOOK_SECONDS)
        return room

    async def _would_miss_it(self, room: RoomState, user: str) -> bool:
        """Whether a message sent before they join may not show.

        Another server is not sent it, and fetches it only if they scroll back. A client that trusts only signed
        devices gives up on it, unless it knows the bot's device from another encrypted room.
        """
        return self._is_remote(user) or (
            room.encrypted and self._directory.plays_in_the_clear(user) and await self._encryption.is_cross_signed(user)
        )

    def _is_remote(self, user: str) -> bool:
        return server_of(user) != server_of(self._directory.me)

    async def _see_in(self, user: str) -> None:
        room_id, until = self._awaited[user]
        room = self._directory.rooms.get(room_id) or RoomState(room_id)
        if time.monotonic() > until:  # the history is then their best chance
            return
        if user not in room.joined.keys() | room.departed and self._directory.chats.get(user) == room_id:
            raise Later("they have not joined yet", seconds=_LOOK_SECONDS)
        del self._awaited[user]
        if user in room.departed and self._directory.chats.get(user) in (room_id, None):
            raise Undeliverable("the invitation to a direct chat was declined")
        await asyncio.sleep(_SETTLE_SECONDS)

    async def _find_or_create(self, user: str) -> RoomState:
        """The state comes from the homeserver each time: the last sync may predate a newcomer, or the room itself."""
        directory = self._directory
        usual = directory.chats.get(user)
        room = await self._if_private(usual, user) if usual else None
        if room is not None:
            return room
        for other, peer in directory.peers.items():
            if peer == user and other in directory.rooms and (room := await self._if_private(other, user)):
                break
        else:
            room = await self._create(user)
        await self.adopt(user, room.id)
        return room

    async def _state(self, room: str) -> RoomState:
        return RoomState(room, await self._server.get("rooms", room, "state"))

    async def _if_private(self, room_id: str, user: str) -> RoomState | None:
        with suppress(Rejected):
            room = await self._state(room_id)
            if room.is_private_to(self._directory.me, user):
                return room
            if room.joined.keys() | room.invited == {self._directory.me}:
                await self._server.post("rooms", room_id, "leave", body={})
        return None

    async def _await_server_of(self, user: str) -> None:
        """An invitation that fails leaves an empty room behind, so something harmless is asked first."""
        try:
            with suppress(Rejected):
                await self._server.get("profile", user)
        except Unreachable as error:
            await self._server.get("account", "whoami")
            raise Later(f"their server is away ({error})", patience=ARRIVAL_SECONDS) from None

    async def _create(self, user: str) -> RoomState:
        if self._is_remote(user):
            await self._await_server_of(user)
        # Only someone who plays in the clear, on a client that cannot encrypt, gets a plain chat.
        plain = self._directory.plays_in_the_clear(user) and await self._encryption.cannot_encrypt(user)
        request = {
            "preset": "private_chat",
            "is_direct": True,
            "invite": [user],
            "creation_content": {DIRECT_MARK: user},
            "initial_state": [_NO_HISTORY] if plain else [_NO_HISTORY, _MEGOLM],
        }
        try:
            created = await self._server.post("createRoom", body=request)
        except Throttled as throttled:  # rooms have a limit of their own, so messages need not wait
            raise Later("no new room is allowed yet", seconds=throttled.seconds) from None
        except Unreachable as error:  # it may be their server that is away, and for good
            await self._server.get("account", "whoami")
            raise Later(str(error), seconds=INVITE_RETRY_SECONDS, patience=PATIENCE_SECONDS) from None
        await stored(lambda: self._directory.peers.set(created["room_id"], user))
        room = await self._state(created["room_id"])
        if not room.is_private_to(self._directory.me, user) or not (plain or room.encrypted):
            raise Undeliverable("the invitation to a direct chat was declined")
        return room

    async def adopt(self, user: str, room: str) -> None:
        """Make this the user's chat, and list it where clients look for the account's direct chats."""
        await stored(lambda: self._directory.chats.set(user, room))
        async with self._listing:
            listed = await self._listed()
            if room not in field(listed, user, list):
                with suppress(Rejected):
                    await self._server.put(*self._list_path, body=listed | {user: [*field(listed, user, list), room]})

    async def recall(self) -> None:
        """Learn of the chats that a new or restored data folder never saw, which would otherwise become tables."""
        listed = await self._listed()
        peers = {room: user for user in listed for room in field(listed, user, list) if isinstance(room, str)}
        await stored(lambda: self._directory.add_chats(peers))

    async def _listed(self) -> Json:
        with suppress(Rejected):
            return dict(await self._server.get(*self._list_path))
        return {}
