"""A player on matrix-js-sdk, Element's library, whose encryption shares no Python with the bot's."""

import asyncio
import base64
import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest

from support.bot import PASSWORD
from support.matrix import ENCRYPTION, Heard, Listener
from support.needs import require

PACKAGE = "matrix-js-sdk@37.5.0"  # later ones need a newer Node than Debian's
SCRIPT = Path(__file__).with_suffix(".mjs")


@pytest.fixture(scope="session")
def sdk(tmp_path_factory):
    """The client's script, in a temporary folder with the library beside it."""
    npm = shutil.which("npm")
    require(npm and shutil.which("node"), "Node.js and npm are not installed")
    folder = tmp_path_factory.mktemp("sdk")
    (folder / "package.json").write_text('{"private": true}')
    options = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    result = subprocess.run([npm, "install", *options, PACKAGE], cwd=folder, capture_output=True, text=True)
    require(result.returncode == 0, f"npm could not install {PACKAGE}:\n{result.stderr}")
    return shutil.copy(SCRIPT, folder)


class SdkPlayer(Listener):
    """Use it in `async with`. It neither gives keys to a device that is not cross-signed, nor reads one's messages."""

    def __init__(self, sdk, synapse, name):
        super().__init__()
        self.name = name
        #: By event id: 0 for no warning beside the message, 1 for a grey shield and 2 for a red one.
        self.shields = {}
        self._script = sdk
        account = synapse.register(f"{name}-{secrets.token_hex(3)}", PASSWORD)
        self.user_id, token = account["user_id"], account["access_token"]
        synapse.request("PUT", f"v3/profile/{self.user_id}/displayname", {"displayname": name}, token)
        self._login = {"baseUrl": synapse.url, "userId": self.user_id}
        self._login |= {"deviceId": account["device_id"], "accessToken": token}
        self._results = asyncio.Queue()

    async def __aenter__(self):
        environment = os.environ | {"LOGIN": json.dumps(self._login)}
        self._process = await asyncio.create_subprocess_exec(
            "node", self._script, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, limit=2**20
        )
        self._listener = asyncio.create_task(self._listen())
        await asyncio.wait_for(self._results.get(), 90)
        return self

    async def __aexit__(self, *_):
        self._process.kill()
        await self._process.wait()
        await self._listener

    async def _listen(self):
        async for line in self._process.stdout:
            news = json.loads(line)
            if "result" in news:
                self._results.put_nowait(news["result"])
            elif news["heard"]["id"] not in self.shields:
                self.messages.append(Heard(**news["heard"]))
                self.shields[news["heard"]["id"]] = news.get("shield")

    async def _call(self, *request):
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        return await asyncio.wait_for(self._results.get(), 60)

    async def say(self, room, text):
        return await self._call("say", room, text)

    async def invite(self, room, guest):
        await self._call("invite", room, guest.user_id)

    async def look_up(self, other):
        """Wait until it knows the devices of someone in its rooms. It never reads a message that comes sooner."""
        async with asyncio.timeout(60):
            while not await self._call("knows", other.user_id):
                await asyncio.sleep(0.05)

    async def download(self, heard):
        return base64.b64decode(await self._call("download", heard.content["file"]))

    async def create_room(self, *guests, encrypted=True, direct=False, **options):
        options |= {"invite": [guest.user_id for guest in guests], "is_direct": direct}
        options["initial_state"] = [ENCRYPTION] if encrypted else []
        room = await self._call("create", options)
        async with asyncio.timeout(60):
            for player in (self, *[guest for guest in guests if isinstance(guest, SdkPlayer)]):
                while len(await player._call("joined", room)) <= len(guests):
                    await asyncio.sleep(0.1)
        return room
