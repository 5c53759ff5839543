"""End-to-end encryption: nio's Olm machine, and the requests that feed it."""

import logging
import math
import secrets
import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress

from cachetools import LRUCache, TTLCache
from nio import KeysClaimResponse, KeysQueryResponse, MegolmEvent, RoomKeyEvent, ToDeviceEvent
from nio.crypto import InboundGroupSession, Olm, OlmDevice
from nio.event_builders import DummyMessage

from teban.bridge.backoff import stored
from teban.bridge.delivery import Later, Throttled
from teban.bridge.matrix.api import Homeserver, Json, Rejected, field, server_of
from teban.bridge.matrix.keystore import KeyStore
from teban.bridge.matrix.late_keys import LateKeys

log = logging.getLogger(__name__)
ENCRYPTED = "m.room.encrypted"
MEGOLM = "m.megolm.v1.aes-sha2"
ONE_TIME_KEY = "signed_curve25519"
#: How long a silent server, or a device that has run out of one-time keys, is left alone.
RETRY_SECONDS = 30.0
_FEDERATION_MS = 5000
#: nio's own 100,000 would add 50 MB over a long run.
_REPLAY_MEMORY = 1000


class _Machine(Olm):  # type: ignore[misc]
    def _handle_forwarded_room_key_event(self, sender: str, sender_key: str, payload: Json) -> object:
        """nio takes these only from the account's own devices. One from the device that made the key is as good.

        A forwarded key bears no signature, so it never replaces one that is held.
        """
        content = payload["content"]
        signing_key = payload["keys"]["ed25519"]
        session = InboundGroupSession.import_session(
            content["session_key"], signing_key, sender_key, content["room_id"]
        )
        if content["sender_key"] != sender_key or self.store.has_room_key(session.id):
            return None
        self.inbound_group_store.add(session)
        self.save_inbound_group_session(session)
        return RoomKeyEvent(payload, sender, sender_key, session.room_id, session.id, MEGOLM)


class Encryption:
    def __init__(self, server: Homeserver, store: KeyStore, late_keys: LateKeys) -> None:
        self._server = server
        self._store = store
        self._late_keys = late_keys
        self._olm = _Machine(store.user_id, store.device_id, store)
        self._olm.message_index_store = LRUCache(_REPLAY_MEMORY)
        self._device_changes: Counter[str] = Counter()
        #: For each user, the count of changes that our copy of their devices reflects, and until when it will do.
        self._devices_known: dict[str, tuple[int, float]] = {}
        self._claim_after: dict[str, float] = {}
        #: The servers that did not answer the last request for keys, and when each may be asked again.
        self._silent: dict[str, float] = {}
        self._asked_for: TTLCache[str, bool] = TTLCache(_REPLAY_MEMORY, RETRY_SECONDS)
        self._unsent_keys: Json | None = None

    @property
    def signing_key(self) -> str:
        return str(self._olm.account.identity_keys["ed25519"])

    async def _commit(self) -> None:
        await stored(self._store.commit)

    async def publish_keys(self, on_server: int, *, with_device: bool = False) -> None:
        """Top up the one-time keys with which others open a session with us."""
        olm = self._olm
        if with_device:
            olm.account.shared = False
        if self._unsent_keys is None:
            if olm.account.shared and on_server > olm.account.max_one_time_keys // 2:
                return
            olm.uploaded_key_count = on_server
            self._unsent_keys = olm.share_keys()
            olm.save_account()
        await self._commit()  # a public key must never be out before its private half is safe
        try:
            await self._server.post("keys", "upload", body=self._unsent_keys)
        except Rejected as error:  # ids repeat after an old copy of the store is put back; the next ones will differ
            log.warning("the homeserver did not take new one-time keys: %s", error)
        self._unsent_keys = None
        olm.account.shared = True
        olm.mark_keys_as_published()
        olm.save_account()
        await self._commit()

    async def recover(self) -> None:
        """After a restore: the server offers one-time keys that this store never had, and our ratchets are behind."""
        own = {"one_time_keys": {self._store.user_id: {self._store.device_id: ONE_TIME_KEY}}}
        for _ in range(10 * self._olm.account.max_one_time_keys):
            if not any((await self._server.post("keys", "claim", body=own))["one_time_keys"].values()):
                break
        await self.publish_keys(0)
        self._olm.wedged_devices = [device for device in self._olm.device_store if self._has_session(device)]
        await self.mend_sessions()

    async def receive(self, sync: Json) -> bool:
        """Take in a sync's keys and device changes. True if a room key came."""
        lists = field(sync, "device_lists", dict)
        self._device_changes.update([*field(lists, "changed", list), *field(lists, "left", list)])
        events = field(field(sync, "to_device", dict), "events", list)
        opened = [self._open(event) for event in events if event.get("type") == ENCRYPTED]
        await self._commit()
        return any(isinstance(event, RoomKeyEvent) for event in opened)

    def _open(self, event: Json) -> object:
        try:
            return self._olm.handle_to_device_event(ToDeviceEvent.parse_event(event))
        except Exception as error:  # anyone can send these, and nio lets its parsers' errors through
            log.warning("ignored a broken key message from %s (%s)", event.get("sender"), type(error).__name__)
            return None

    async def mend_sessions(self) -> None:
        """Open fresh sessions with the devices whose key messages could not be read."""
        olm = self._olm
        await self._claim(list(olm.wedged_devices))
        greetings = [message for message in olm.outgoing_to_device_messages if isinstance(message, DummyMessage)]
        messages: Json = {}
        for greeting in greetings:
            messages.setdefault(greeting.recipient, {})[greeting.recipient_device] = greeting.content
        if messages:
            await self._send_to_devices({"messages": messages})
        # The rest are nio's own requests for room keys, which `ask_for_key` stands in for.
        for backlog in (olm.outgoing_to_device_messages, olm.wedged_devices, olm.key_re_requests_events):
            backlog.clear()

    def decrypt(self, room: str, event: Json) -> Json | None:
        """The event in the clear, or None if its key has not come or does not fit."""
        try:
            clear = self._olm.decrypt_megolm_event(MegolmEvent.from_dict(event), room).source
        except Exception:  # as in _open
            return None
        content = field(clear, "content", dict)
        if relation := field(event["content"], "m.relates_to", dict):
            content["m.relates_to"] = field(content, "m.relates_to", dict) | relation
        return event | {"type": clear.get("type"), "content": content}

    async def ask_for_key(self, room: str, event: Json) -> None:
        """Some clients send a key again to a device that had it once, as the bot did if it was restored since."""
        wanted = {name: field(event["content"], name, str) for name in ("algorithm", "sender_key", "session_id")}
        if wanted["session_id"] in self._asked_for:
            return
        self._asked_for[wanted["session_id"]] = True
        name = secrets.token_hex(12)
        request = {"action": "request", "body": wanted | {"room_id": room}, "request_id": name}
        messages = {event["sender"]: {"*": request | {"requesting_device_id": self._store.device_id}}}
        with suppress(Later, Throttled, Rejected):
            await self._server.put("sendToDevice", "m.room_key_request", name, body={"messages": messages})

    async def devices(self, users: Collection[str]) -> list[OlmDevice]:
        stale = {user: self._device_changes[user] for user in users if self._is_stale(user) and self._may_ask(user)}
        if stale:
            found, answered = await self._ask("query", "device_keys", {user: [] for user in stale})
            for user in answered:
                good_for = math.inf if found.get(user) else RETRY_SECONDS
                self._devices_known[user] = (stale[user], time.monotonic() + good_for)
                if user in found:
                    self._absorb(KeysQueryResponse({user: found[user]}, {}), user)
            await self._commit()
        return [device for user in users for device in self._olm.device_store.active_user_devices(user)]

    def _is_stale(self, user: str) -> bool:
        changes, good_until = self._devices_known.get(user, (0, 0.0))
        return changes != self._device_changes[user] or good_until < time.monotonic()

    def _may_ask(self, user: str) -> bool:
        return self._silent.get(server_of(user), 0) <= time.monotonic()

    async def _ask(self, action: str, kind: str, wanted: Json) -> tuple[Json, list[str]]:
        """The keys that came, and the users whose servers answered."""
        for _ in range(2):  # Synapse reports a failure if it is fetching the same list, as it is just after a join
            answer = await self._server.post("keys", action, body={kind: wanted, "timeout": _FEDERATION_MS})
            failed = field(answer, "failures", dict)
            if action != "query" or failed.keys() <= self._silent.keys():
                break
        for user in wanted:
            self._silent.pop(server_of(user), None)
        self._silent |= dict.fromkeys(failed, time.monotonic() + RETRY_SECONDS)
        return field(answer, kind, dict), [user for user in wanted if server_of(user) not in failed]

    def heard_from(self, users: Iterable[str]) -> None:
        """Their servers are there, so they need not be left alone any longer."""
        for server in self._silent.keys() & set(map(server_of, users)):
            self._silent[server] = 0
            self._late_keys.alarm.ring()

    def _is_cut_off(self, user: str) -> bool:
        """Whether a silent server keeps us from giving a key to all of a user's devices."""
        return server_of(user) in self._silent and (
            self._is_stale(user) or not all(map(self._has_session, self._olm.device_store.active_user_devices(user)))
        )

    async def _keys_of(self, user: str) -> Json:
        answer: Json = await self._server.post("keys", "query", body={"device_keys": {user: []}})
        return answer

    async def is_cross_signed(self, user: str) -> bool:
        answer = await self._keys_of(user)
        return user in field(answer, "master_keys", dict)

    async def cannot_encrypt(self, user: str) -> bool:
        """True only if the user's server says that none of their devices has keys."""
        answer = await self._keys_of(user)
        devices = field(field(answer, "device_keys", dict), user, dict)
        return not answer.get("failures") and not any(field(device, "keys", dict) for device in devices.values())

    def _absorb(self, response: object, user: str) -> None:
        try:
            self._olm.handle_response(response)
        except Exception as error:  # one user's malformed keys must not silence a room
            log.warning("ignored broken keys of %s (%s)", user, type(error).__name__)

    def _has_session(self, device: OlmDevice) -> bool:
        return not device.deleted and self._olm.session_store.get(device.curve25519) is not None

    async def _claim(self, devices: Iterable[OlmDevice]) -> None:
        now = time.monotonic()
        due = [one for one in devices if self._claim_after.get(one.curve25519, 0) <= now and self._may_ask(one.user_id)]
        wanted: Json = {}
        for device in due:
            wanted.setdefault(device.user_id, {})[device.id] = ONE_TIME_KEY
        if wanted:
            found, answered = await self._ask("claim", "one_time_keys", wanted)
            for user, keys in found.items():
                self._absorb(KeysClaimResponse({user: keys}, {}), user)
            self._claim_after |= {one.curve25519: now + RETRY_SECONDS for one in due if one.user_id in answered}
            await self._commit()

    async def _send_to_devices(self, body: Json) -> None:
        await self._commit()
        await self._server.put("sendToDevice", ENCRYPTED, secrets.token_hex(12), body=body)

    async def _reach(self, users: Collection[str]) -> list[OlmDevice]:
        """Those of their devices that can be sent a key now."""
        devices = await self.devices(users)
        await self._claim([device for device in devices if not self._has_session(device)])
        return [device for device in devices if self._has_session(device)]

    async def give_late_keys(self) -> None:
        await self._late_keys.run(self._give, RETRY_SECONDS)

    async def _give(self, user: str, key: Json) -> bool:
        devices = await self._reach([user])
        if self._is_cut_off(user):
            return False
        olm = self._olm
        sealed = {
            one.id: olm._olm_encrypt(olm.session_store.get(one.curve25519), one, "m.room_key", key) for one in devices
        }
        await self._send_to_devices({"messages": {user: sealed}})
        return True

    async def share(self, room: str, users: Collection[str]) -> bool:
        """See that the devices of these users, and no others, hold the room's key. False if none could be given it."""
        olm = self._olm
        readers = {(device.user_id, device.id) for device in await self._reach(users)}
        # Someone who is owed the key counts as holding it, so that it is replaced if they leave.
        owed = {(user, "") for user in users if self._is_cut_off(user)}
        session = olm.outbound_group_sessions.get(room)
        if session is None or session.expired or session.users_shared_with - readers - owed:
            olm.create_outbound_group_session(room)
            session = olm.outbound_group_sessions[room]
        for user, _ in owed - session.users_shared_with:
            key = {"algorithm": MEGOLM, "room_id": room, "session_id": session.id, "session_key": session.session_key}
            session.users_shared_with.add((user, ""))
            await self._late_keys.owe(user, key)
        if readers - session.users_shared_with:
            session.shared = False  # or nio would start a new session
            for recipients, body in list(olm.share_group_session_parallel(room, list(users))):
                try:
                    await self._send_to_devices(body)
                except BaseException:  # they may or may not have it, so it is not a key to go on with
                    del olm.outbound_group_sessions[room]
                    raise
                session.users_shared_with |= recipients
        session.shared = True
        return bool(readers or owed)

    def encrypt(self, room: str, content: Json) -> Json:
        """Call it straight after `share`."""
        sealed: Json = self._olm.group_encrypt(room, {"type": "m.room.message", "content": content})
        return sealed | {key: content[key] for key in ("m.relates_to",) if key in content}
