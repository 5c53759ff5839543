"""Starts the Matrix bridge and wires its parts together.

sync -> inbox (stored) -> reader -> engine -> outbox (stored) -> delivery -> sender
"""

import asyncio
import logging
from contextlib import closing, suppress
from pathlib import Path

import aiohttp

from teban.bridge import picture
from teban.bridge.backup import MATRIX_NOTES, RESTORED
from teban.bridge.config import KEYS_NAME, MatrixConfig
from teban.bridge.delivery import Delivery
from teban.bridge.fatal import Fatal
from teban.bridge.hub import Hub
from teban.bridge.matrix.api import NETWORK, Homeserver, Rejected, patiently
from teban.bridge.matrix.direct import DirectChats
from teban.bridge.matrix.directory import Directory
from teban.bridge.matrix.encryption import Encryption
from teban.bridge.matrix.inbox import BATCH_BYTES, Inbox
from teban.bridge.matrix.invitations import Invitations
from teban.bridge.matrix.keystore import KeyStore
from teban.bridge.matrix.late_keys import LateKeys
from teban.bridge.matrix.login import Account
from teban.bridge.matrix.pruning import keep_pruning
from teban.bridge.matrix.reader import Reader
from teban.bridge.matrix.sender import Sender
from teban.bridge.matrix.signing import establish_device
from teban.bridge.matrix.sync import TOKEN, Sync
from teban.core.errors import StorageError
from teban.core.link import catch_up_network
from teban.core.storage import Notes

log = logging.getLogger(__name__)
PARALLEL_SENDS = 16
GATHER_SECONDS = 1.0


class MatrixNetwork:
    """Make it before the event loop starts, since it may ask for a password."""

    def __init__(self, config: MatrixConfig, data: Path, hub: Hub) -> None:
        self._config = config
        self._keys_path = data / KEYS_NAME
        self._hub = hub
        self._notes = Notes(hub.engine.database, MATRIX_NOTES)
        self._account = Account(config, self._notes)

    async def serve(self) -> None:
        async with aiohttp.ClientSession() as session:
            server = Homeserver(self._config.homeserver, session)
            await self._account.connect(server)
            store = KeyStore(self._account.login.user_id, self._account.login.device_id, self._keys_path)
            with closing(store.database):
                encryption = Encryption(server, store, LateKeys(Notes(self._hub.engine.database, "matrix.late_keys")))
                try:
                    await patiently(lambda: establish_device(server, self._account, encryption, self._notes))
                    if self._notes.get(RESTORED):
                        await patiently(encryption.recover)
                except Rejected as error:
                    raise Fatal(f"the homeserver refuses the bot's encryption keys: {error}") from None
                await self._play(server, encryption)

    async def _play(self, server: Homeserver, encryption: Encryption) -> None:
        hub, database = self._hub, self._hub.engine.database
        directory = Directory(hub.engine, self._account.login.user_id)
        chats = DirectChats(server, directory, encryption)
        owed = Notes(database, "matrix.invitations")
        invitations = Invitations(server, directory, chats, owed, self._config.invited_by)
        inbox = Inbox(Notes(database, "matrix.inbox"), hub.engine.outbox, directory.table_room, chats.awaited)
        reader = Reader(hub, server, directory, encryption, inbox)
        sender = Sender(hub, server, directory, chats, encryption)
        delivery = Delivery(
            hub,
            NETWORK,
            sender.send,
            max_bytes=BATCH_BYTES,
            threads=True,
            parallel=PARALLEL_SENDS,
            gather_seconds=GATHER_SECONDS,
        )
        sync = Sync(hub, server, self._notes, directory, encryption, invitations, inbox)

        def recovered() -> None:
            with suppress(StorageError):  # it only shortens a linked room's backlog
                catch_up_network(hub.engine, NETWORK)
            delivery.resume()
            invitations.resume()

        if self._notes.get(TOKEN) is None or self._notes.get(RESTORED):
            await patiently(chats.recall)
        await sync.step(first=True)
        recovered()
        if await asyncio.to_thread(picture.find_font) is None:
            log.warning("maps go as text, since no Japanese font was found; install fonts-noto-cjk or set TEBAN_FONT")
        log.info("listening as %s in %d rooms", directory.me, len(directory.rooms))
        async with asyncio.TaskGroup() as group:
            for job in (delivery.run(), reader.run(), invitations.run(), encryption.give_late_keys()):
                group.create_task(job)
            group.create_task(keep_pruning(database))
            while True:
                await sync.step(recovered=recovered)
                await reader.give_up_on_keys()
