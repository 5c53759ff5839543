"""A player with an ordinary encrypting Matrix client."""

import asyncio
import io
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
import nio
from nio.crypto import decrypt_attachment
from nio.store import SqliteMemoryStore

from support.bot import PASSWORD, until

ENCRYPTION = {"type": "m.room.encryption", "state_key": "", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}


@dataclass
class Heard:
    room: str
    sender: str
    id: str
    content: dict
    encrypted: bool

    @property
    def body(self):
        return self.content["body"]


class Listener:
    """What a client has heard. A subclass fills `messages`, and has `user_id` and `say`."""

    def __init__(self):
        self.messages = []
        self._read = set()

    def heard(self, sender, room=None):
        """Every message from a bot or player so far."""
        return [one for one in self.messages if one.sender == sender.user_id and room in (None, one.room)]

    def transcript(self, sender, room=None):
        return "\n".join(one.body for one in self.heard(sender, room))

    async def expect(self, sender, words="", room=None, timeout=30):
        """The first message from `sender` that holds these words and that no earlier `expect` returned."""

        def find():
            return [one for one in self.heard(sender, room) if words in one.body and one.id not in self._read]

        def explain():
            return f"no {words!r} in:\n{self.transcript(sender)}\n{getattr(sender, 'log', '')}"

        found = (await until(find, timeout, explain))[0]
        self._read.add(found.id)
        return found

    async def echoes(self, bot, room):
        """What the probe plugin has said back in a room, once the bot has answered everything typed so far."""
        marker = secrets.token_hex(4)
        await self.ask(bot, room, f"!recite 1 {marker}", marker)
        return re.findall(r"^echo (.*)", self.transcript(bot, room), re.MULTILINE)

    async def ask(self, bot, room, text, words="", **content):
        """Say something, and return the bot's next message in that room that holds these words."""
        self._read.update(one.id for one in self.heard(bot, room))
        await self.say(room, text, **content)
        return await self.expect(bot, words, room)


class Player(Listener):
    """Use it in `async with`. The name is the display name; the id is unique. It accepts invitations."""

    def __init__(self, synapse, name, *, encrypts=True):
        super().__init__()
        self.synapse = synapse
        self.name = name
        self.accepts_invitations = True
        self._recorded = set()
        self._keyless = []
        account = synapse.register(f"{name}-{secrets.token_hex(3)}", PASSWORD)
        self.user_id = account["user_id"]
        config = nio.AsyncClientConfig(
            store=SqliteMemoryStore, encryption_enabled=encrypts, max_timeout_retry_wait_time=1
        )
        self.client = nio.AsyncClient(synapse.url, self.user_id, config=config)
        self.client.restore_login(self.user_id, account["device_id"], account["access_token"])
        self.client.add_event_callback(self._record, nio.Event)

    async def __aenter__(self):
        await self.client.set_displayname(self.name)
        await self._sync(0)
        self._listener = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_):
        self._listener.cancel()
        await asyncio.gather(self._listener, return_exceptions=True)
        await self.client.close()

    async def _listen(self):
        while True:
            try:
                await self._sync(10_000)
            except aiohttp.ClientError:
                await asyncio.sleep(0.2)

    async def _sync(self, timeout):
        client = self.client
        response = await client.sync(timeout, {"room": {"timeline": {"limit": 500}}, "presence": {"types": []}})
        for room, event in self._keyless if getattr(response, "to_device_events", None) else ():
            with suppress(nio.EncryptionError):
                self._record(room, client.decrypt_event(event))
        if client.should_upload_keys:
            await client.keys_upload()
        if client.should_query_keys:
            await client.keys_query()
        for room in (
            response.rooms.invite if self.accepts_invitations and isinstance(response, nio.SyncResponse) else ()
        ):
            for _ in range(10):  # another server may not have stored its invitation yet
                if isinstance(await client.join(room), nio.JoinResponse):
                    break
                await asyncio.sleep(0.3)

    def _record(self, room, event):
        if isinstance(event, nio.MegolmEvent):
            self._keyless.append((room, event))
        elif event.source["type"] == "m.room.message" and event.event_id not in self._recorded:
            self._recorded.add(event.event_id)
            self.messages.append(
                Heard(room.room_id, event.sender, event.event_id, event.source["content"], event.decrypted)
            )

    def api(self, method, path, body=None):
        return self.synapse.request(method, f"v3/{path}", body, self.client.access_token)

    def membership(self, room, user_id):
        known = self.client.rooms.get(room)
        if known and user_id in known.users:
            return "invite" if user_id in known.invited_users else "join"
        return None

    async def create_room(self, *guests, encrypted=True, direct=False, **options):
        """Make a room, invite players and bots, and wait until they all see each other there."""
        response = await self.client.room_create(
            invite=[guest.user_id for guest in guests],
            initial_state=[ENCRYPTION] if encrypted else [],
            is_direct=direct,
            **options,
        )
        await self.gathered(response.room_id, *guests)
        return response.room_id

    async def open_table(self, bot, *players, **options):
        """Make a room, and wait for the bot's hello."""
        room = await self.create_room(bot, *players, **options)
        for player in (self, *players):
            await player.expect(bot, "!help", room)
        return room

    async def gathered(self, room, *guests):
        everyone = [self, *guests]
        players = [one for one in everyone if isinstance(one, Player)]
        await until(lambda: all(one.membership(room, other.user_id) == "join" for one in players for other in everyone))

    async def say(self, room, text, **content):
        """Send a message, and return its event id."""
        content = {"msgtype": "m.text", "body": text, **content}
        response = await self.client.room_send(room, "m.room.message", content, ignore_unverified_devices=True)
        return response.event_id

    async def attach(self, room, name, data, caption=None):
        encrypt = self.client.rooms[room].encrypted
        response, keys = await self.client.upload(io.BytesIO(data), filename=name, encrypt=encrypt, filesize=len(data))
        place = {"file": {**keys, "url": response.content_uri}} if encrypt else {"url": response.content_uri}
        return await self.say(room, caption or name, msgtype="m.file", filename=name, **place)

    async def download(self, heard):
        file = heard.content.get("file")
        data = (await self.client.download(file["url"] if file else heard.content["url"])).body
        return decrypt_attachment(data, file["key"]["k"], file["hashes"]["sha256"], file["iv"]) if file else data
