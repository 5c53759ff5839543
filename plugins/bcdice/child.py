"""The one Node process that runs BCDice: started on first use, and replaced when it hangs or dies."""

import json
import math
import os
import shutil
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO

import msgspec

from teban.core import Refusal, dice
from teban.plugins.bcdice.package import SCRIPT

PATIENCE = 0.85  # seconds before a child is taken to have hung. work.js stops a long roll well before
_LEAST_TO_ROLL = 0.25  # with less than this left after a start, a healthy child could be taken for a hung one
_LONGEST_START = 10.0
_LEAST_MEGABYTES = 400  # with much less address space, Node hangs as it starts or dies as systems load
_ENOUGH_MEGABYTES = 1_024  # for Node 24, which reserves more than any option can take back
_MEGABYTES_TO_COMPILE = 2_048  # V8's compiler reserves a great deal, and BCDice is not much slower without it


class Answer(msgspec.Struct, frozen=True):
    """A line from child.js."""

    ready: bool = False
    count: int = 0
    sides: int = 0
    fault: str = ""
    text: str = ""
    secret: bool = False
    success: bool | None = None
    turns: int = 0


class _Died(Exception):
    pass


def _address_space() -> float:
    """The megabytes that `ulimit -v` leaves a process."""
    if sys.platform == "win32":
        return math.inf
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return cap // 2**20 if cap >= 0 else math.inf


def _will_not_run() -> Refusal:
    if (megabytes := _address_space()) < _ENOUGH_MEGABYTES:
        return Refusal("bcdice.capped", megabytes=megabytes, enough=_ENOUGH_MEGABYTES)
    return Refusal("bcdice.broken")


def _memory_options() -> list[str]:
    megabytes = _address_space()
    if megabytes < _LEAST_MEGABYTES:
        raise _will_not_run()
    return ["--max-old-space-size=256", *(["--jitless"] if megabytes < _MEGABYTES_TO_COMPILE else [])]


def _pump(output: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with output:
        for line in output:
            lines.put(line)
    lines.put(b"")


def _feed(lines: SimpleQueue[bytes], pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        for line in iter(lines.get, b""):
            pipe.write(line)
            pipe.flush()


def _end(process: subprocess.Popen[bytes], outgoing: SimpleQueue[bytes]) -> None:
    process.kill()
    outgoing.put(b"")
    process.wait()


class _Process:
    """Threads stand at both pipes, so that neither a read nor a write can outlast a deadline."""

    def __init__(self, folder: Path) -> None:
        node = shutil.which("node")
        if node is None or not folder.is_dir():
            raise Refusal("bcdice.not_installed")
        limits = json.dumps({"dice": dice.MAX_DICE, "sides": dice.MAX_SIDES})
        self.popen = subprocess.Popen(
            [node, *_memory_options(), str(SCRIPT), limits],
            cwd=folder,
            env=os.environ | {"MALLOC_ARENA_MAX": "1"},  # or each thread reserves 64 MB
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.started = monotonic()
        self.ready = False
        self._incoming: SimpleQueue[bytes] = SimpleQueue()
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_pump, args=(self.popen.stdout, self._incoming), daemon=True).start()
        threading.Thread(target=_feed, args=(self._outgoing, self.popen.stdin), daemon=True).start()
        self.end = weakref.finalize(self, _end, self.popen, self._outgoing)  # also runs at exit

    def send(self, value: object) -> None:
        self._outgoing.put(json.dumps(value).encode() + b"\n")

    def receive(self, deadline: float) -> Answer:
        left = deadline - monotonic()
        if left <= 0:
            raise Empty
        try:
            return msgspec.json.decode(self._incoming.get(timeout=left), type=Answer)
        except msgspec.DecodeError:
            raise _Died from None


class Child:
    def __init__(self, folder: Path, patience: float = PATIENCE) -> None:
        self.folder = folder
        self.patience = patience
        self._process: _Process | None = None
        self._lock = threading.Lock()

    @property
    def pid(self) -> int | None:
        return self._process.popen.pid if self._process else None

    def deadline(self) -> float:
        return monotonic() + self.patience

    def close(self) -> None:
        if self._process:
            self._process.end()
            self._process = None

    def warm_up(self, system: str) -> None:
        """Get the start and the load over with before the first roll, unless they take longer than we wait."""
        try:
            self.ask(system, "", dice.random_face, self.deadline())
        except Refusal as refusal:
            if refusal.text.key not in ("bcdice.starting", "bcdice.too_slow"):
                raise

    def ask(self, system: str, command: str, faces: dice.Faces, deadline: float) -> Answer:
        with self._lock:
            try:
                try:
                    return self._ask(system, command, faces, deadline)
                except _Died:  # most likely while it was idle, so a fresh one will do
                    self.close()
                    return self._ask(system, command, faces, deadline)
            except _Died:
                self.close()
                raise _will_not_run() from None

    def _started(self, deadline: float) -> _Process:
        process = self._process = self._process or _Process(self.folder)
        try:
            process.ready = process.ready or process.receive(deadline).ready
        except Empty:
            if monotonic() - process.started > _LONGEST_START:
                self.close()
            raise
        return process

    def _ask(self, system: str, command: str, faces: dice.Faces, deadline: float) -> Answer:
        try:
            process = self._started(deadline)
        except Empty:
            raise Refusal("bcdice.starting") from None
        if deadline - monotonic() < _LEAST_TO_ROLL:
            raise Refusal("bcdice.starting")
        refusal = None
        try:
            process.send({"system": system, "command": command})
            while (answer := process.receive(deadline)).count:
                try:
                    process.send([faces(answer.sides) for _ in range(answer.count)])
                except Refusal as error:  # the child gives the roll up, which is far quicker than replacing it
                    refusal = error
                    process.send(None)
        except Empty:
            self.close()
            self._process = _Process(self.folder)
            raise Refusal("bcdice.too_slow") from None
        except BaseException:
            self.close()  # it is in the middle of a roll, waiting for faces
            raise
        if refusal:
            raise refusal
        return answer
