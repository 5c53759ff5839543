"""The real `teban run`, as a process."""

import asyncio
import os
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import tomli_w

from support.needs import require

PASSWORD = "correct horse battery"
PROBE = str(Path(__file__).with_name("matrix_probe.py"))
TEBAN = [sys.executable, "-c", "import sys; from teban.bridge.cli import main; sys.exit(main())"]


async def until(condition, timeout=30, explain=lambda: ""):
    """Wait for a condition to give something true, and return that."""
    give_up = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < give_up, f"still waiting after {timeout} s\n{explain()}"
        await asyncio.sleep(0.02)
    return result


class Bot:
    """With `synapse`, it gets a new account there. `settings` go into teban.toml, such as irc={"example": {...}}."""

    def __init__(self, folder, synapse=None, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data = folder / "teban-data"
        self.copy = folder / "copy"
        self.program = TEBAN
        self.process = None
        self.environment = {}
        self.settings = settings
        if synapse:
            self.user_id = synapse.register(f"teban-{secrets.token_hex(3)}", PASSWORD, inhibit_login=True)["user_id"]
            self.environment["TEBAN_MATRIX_PASSWORD"] = PASSWORD
            settings["matrix"] = {"homeserver": synapse.url, "user": self.user_id, **settings.get("matrix", {})}
        self.configure()

    def configure(self):
        (self.folder / "teban.toml").write_text(tomli_w.dumps(self.settings), "utf-8")

    def launch(self, typed=""):
        """Start it without waiting."""
        self._log_start = len(self.log)
        with (self.folder / "bot.log").open("a") as log:
            self.process = subprocess.Popen(
                [*self.program, "run"],
                cwd=self.folder,
                env=os.environ | self.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        with self.process.stdin as keyboard:
            keyboard.write(typed.encode())

    async def start(self):
        """Start it and, if it is on Matrix, wait for its first sync."""
        self.launch()
        if "matrix" in self.settings:
            await self.logs("listening as")
        return self

    async def logs(self, words):
        """Wait for these words in the log of the current run."""
        await until(
            lambda: words in self.log[self._log_start :] or self.process.poll() is not None, 60, lambda: self.log
        )
        assert words in self.log[self._log_start :], self.log

    async def exit_code(self):
        await until(lambda: self.process.poll() is not None, explain=lambda: self.log)
        return self.process.returncode

    async def stop(self):
        self.process.terminate()
        return await self.exit_code()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextmanager
    def frozen(self):
        """Hold the process still, so that it meets all that is done meanwhile at once, however long that takes."""
        require(hasattr(signal, "SIGSTOP"), "this system cannot suspend a process")
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def command(self, *arguments, typed=""):
        """Run a `teban` command to its end in the bot's folder."""
        options = {"cwd": self.folder, "env": os.environ | self.environment, "input": typed, "timeout": 60}
        return subprocess.run([*self.program, *arguments], capture_output=True, text=True, **options)

    def back_up(self):
        result = self.command("backup", self.copy.name)
        assert result.returncode == 0, result.stderr

    async def restore(self):
        """Lose the data folder, and start again from the backup."""
        self.kill()
        shutil.rmtree(self.data)
        shutil.copytree(self.copy, self.data)
        await self.start()

    def other_login(self, synapse):
        """An access token for the bot's account, as another client would get it."""
        body = {"type": "m.login.password", "user": self.user_id, "password": PASSWORD}
        return synapse.request("POST", "v3/login", body)["access_token"]

    def claim_one_time_keys(self, player):
        """Use up the keys with which others open an encrypted session with the bot, and return how many there were."""
        devices = player.api("POST", "keys/query", {"device_keys": {self.user_id: []}})["device_keys"][self.user_id]
        wanted = {"one_time_keys": {self.user_id: dict.fromkeys(devices, "signed_curve25519")}}
        count = 0
        while any(player.api("POST", "keys/claim", wanted)["one_time_keys"].values()):
            count += 1
        return count

    def query(self, statement):
        with closing(sqlite3.connect(self.data / "teban.db")) as database:
            return database.execute(statement).fetchall()

    def waiting(self):
        """How many replies are not yet delivered."""
        return self.query("SELECT count(*) FROM outbox")[0][0]

    @property
    def log(self):
        path = self.folder / "bot.log"
        return path.read_text("utf-8", "replace") if path.exists() else ""

    __aenter__ = start

    async def __aexit__(self, *_):
        self.kill()
