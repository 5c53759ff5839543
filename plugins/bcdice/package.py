"""The `bcdice` npm package on this machine: installing it, and the systems it holds."""

import re
import shutil
import subprocess
import tempfile
import unicodedata
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import msgspec
from platformdirs import user_data_path

VERSION = "4.9.0"
SCRIPT = Path(__file__).with_name("child.js")
_INDEX = "systems.json"
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


class InstallError(Exception):
    pass


class System(msgspec.Struct, frozen=True, dict=True):
    id: str
    name: str
    reading: str
    pattern: str
    help: str

    @cached_property
    def opening(self) -> re.Pattern[str]:
        """Matches the start of every command that the system answers."""
        return re.compile(self.pattern.replace("]+)*", "]+)?"), re.IGNORECASE)  # `([+\d]+)*FF` could take years


def default_folder() -> Path:
    return user_data_path("teban", appauthor=False) / f"bcdice-{VERSION}"


def _search_key(text: str) -> str:
    """Forgets width, case, punctuation and the kind of kana."""
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_HIRAGANA)
    return "".join(filter(str.isalnum, folded))


class Package:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._systems: dict[str, System] = {}

    @property
    def systems(self) -> dict[str, System]:
        """By id. Empty until the package is installed, which may happen while the bot runs."""
        if not self._systems and (self.folder / _INDEX).exists():
            listed = msgspec.json.decode((self.folder / _INDEX).read_bytes(), type=list[System])
            self._systems = {system.id: system for system in sorted(listed, key=lambda system: system.id)}
        return self._systems

    def named(self, name: str) -> System | None:
        key = _search_key(name)
        for field in ("id", "name"):
            found = [system for system in self.systems.values() if _search_key(getattr(system, field)) == key]
            if len(found) == 1:
                return found[0]
        return self.systems.get(name)

    def search(self, query: str) -> list[System]:
        """The systems whose names hold every word of the query or, failing that, whose ids are nearly it."""
        words = [key for word in query.split() if (key := _search_key(word))]
        found = []
        for system in self.systems.values():
            names = " ".join(map(_search_key, (system.id, system.name, system.reading)))
            if words and all(word in names for word in words):
                found.append(system)
        by_key = {_search_key(system.id): system for system in self.systems.values()}
        return found or [by_key[key] for key in get_close_matches("".join(words)[:80], by_key, cutoff=0.7)]

    def install(self) -> None:
        """Build the folder beside its place and move it in, so that a failure leaves what was there."""
        node, npm = shutil.which("node"), shutil.which("npm")
        if not (node and npm):
            raise InstallError("BCDice needs Node.js 18 or later, with npm. Install them, then run this again.")
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
                fresh = Path(scratch, "fresh")
                fresh.mkdir()
                (fresh / "package.json").write_text('{"private": true}')
                options = ["--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"]
                _run([npm, "install", *options, f"bcdice@{VERSION}"], fresh)
                (fresh / _INDEX).write_bytes(_run([node, str(SCRIPT), "index"], fresh))
                if self.folder.exists():
                    self.folder.rename(Path(scratch, "replaced"))
                fresh.rename(self.folder)
        except OSError as error:
            raise InstallError(f"Could not install into {self.folder}: {error.strerror}") from error
        self._systems = {}


def _run(command: list[str], folder: Path) -> bytes:
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise InstallError(f"{Path(command[0]).name} failed:\n{done.stderr.decode(errors='replace').strip()}")
    return done.stdout
