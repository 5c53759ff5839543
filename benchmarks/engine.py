"""What a command costs in the core: against a bare commit, at scale, command by command, and from launch.

python benchmarks/engine.py [durable] [scale] [commands] [launch]
"""

import itertools
import resource
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict, deque
from pathlib import Path
from statistics import median
from time import perf_counter

from teban.core.dice import random_face
from teban.core.engine import Engine
from teban.core.host import Host
from teban.core.messages import Member, Message
from teban.core.script import statements
from teban.core.storage import Database

HOST = Host()
RULESETS = ("laurentia", "nova", "grail", "initiative")
EVENTS = (f"${number:043}" for number in itertools.count())


class Bot:
    """An engine on disk, fed as a bridge feeds it: with event ids, and with replies queued in the outbox."""

    def __init__(self, path):
        self.faces = deque()
        self.engine = Engine(Database(path), host=HOST, faces=self.face)
        self.execute = self.engine.database.execute

    def face(self, sides):
        return min(self.faces.popleft(), sides) if self.faces else random_face(sides)

    def say(self, room, line):
        """The seconds that a script line took, and its outcome."""
        if line.startswith("@"):
            self.faces = deque(int(word) for word in line.split()[1:] if word.isdigit())
            return 0, None
        speaker, _, text = line.partition(": ")
        name = speaker.split()[0]
        user = f"net/{room}-{name}"
        self.engine.rooms.add(f"net/{room}")
        self.engine.rooms.enter(f"net/{room}", Member(user, name, moderator=name == "gm"))
        message = Message(sender=user, text=text, room=None if "(" in speaker else f"net/{room}", id=next(EVENTS))
        start = perf_counter()
        outcome = self.engine.handle(message)
        return perf_counter() - start, outcome

    def deliver(self):
        self.execute("DELETE FROM outbox")

    def snapshot(self, room):
        record = self.execute(
            "SELECT record ->> 'head' FROM tables JOIN rooms ON table_id = tables.id WHERE rooms.id = ?",
            (f"net/{room}",),
        )
        return (record.fetchone() or (0,))[0]

    def tour(self, room, ruleset):
        """Play a ruleset's guided tour. Yields the seconds and outcome of each command that changed the game."""
        for line in (f"gm: !ruleset {ruleset}", "gm: !demo"):
            self.say(room, line)
        for line in statements(HOST.rulesets[ruleset].read("tour", ".teban", "en").splitlines()):
            before = self.snapshot(room)
            seconds, outcome = self.say(room, line)
            if outcome is not None and self.snapshot(room) > before:
                yield seconds, outcome
            self.deliver()


def bare_commits(path):
    """A function that times one commit of a state, a journal entry and a reply, with the same durability."""
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE state (id INTEGER PRIMARY KEY, bytes);"
        "CREATE TABLE journal (bytes); CREATE TABLE outbox (bytes)"
    )

    def commit(state, entry, replies):
        start = perf_counter()
        database.execute("BEGIN IMMEDIATE")
        database.execute("INSERT OR REPLACE INTO state VALUES (1, ?)", (state,))
        database.execute("INSERT INTO journal VALUES (?)", (entry,))
        database.execute("INSERT INTO outbox VALUES (?)", (replies,))
        database.execute("COMMIT")
        return perf_counter() - start

    return commit


def against_bare(bot, commit, times, warm_up):
    """Words for the median of these commands' seconds, each followed by a bare commit of what it wrote."""
    ours, bare = [], []
    for seconds in times:
        (state,) = bot.execute("SELECT game FROM snapshots ORDER BY id DESC LIMIT 1").fetchone()
        (entry,) = bot.execute("SELECT entry FROM journal ORDER BY id DESC LIMIT 1").fetchone()
        replies = b"".join(reply for (reply,) in bot.execute("SELECT reply FROM outbox"))
        ours.append(seconds)
        bare.append(commit(state, entry, replies))
        bot.deliver()
    # Until a write-ahead log has wrapped round, each commit also pays for growing it.
    command, floor = median(ours[warm_up:]), median(bare[warm_up:])
    return f"{command * 1e6:4.0f} µs against {floor * 1e6:3.0f} µs, {command / floor:.1f}x"


def durable(folder):
    print("A game command against a bare commit of the same bytes (medians)")
    for ruleset in RULESETS:
        bot, commit = Bot(folder / f"{ruleset}.db"), bare_commits(folder / f"{ruleset}-bare.db")
        tours = (seconds for room in range(150) for seconds, _ in bot.tour(room, ruleset))
        toured = against_bare(bot, commit, tours, warm_up=1_000)
        seat(bot, "long", ruleset)
        passed = against_bare(bot, commit, (bot.say("long", "gm: !next")[0] for _ in range(2_500)), warm_up=500)
        print(f"  {ruleset:11}guided tour {toured}; !next after !next {passed}")


def seat(bot, room, ruleset="laurentia"):
    for line in (f"gm: !ruleset {ruleset}", "gm: !demo", "gm: !start"):
        bot.say(room, line)


def launch_seconds(*arguments):
    command = [sys.executable, "-m", "teban.bridge", "play", "--json", *map(str, arguments)]
    start = perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"gm: !ruleset laurentia\n")
        process.stdin.flush()
        process.stdout.readline()
        return perf_counter() - start


def scale(folder):
    print("A command at scale, against a fresh table (medians of 2,000, interleaved)")
    bots = {name: Bot(folder / f"{name}.db") for name in ("fresh", "10,000 tables", "100,000 commands")}
    for bot in bots.values():
        seat(bot, 0)
    with bots["10,000 tables"].engine.database.transaction():
        for room in range(1, 10_000):
            seat(bots["10,000 tables"], room)
    with bots["100,000 commands"].engine.database.transaction():
        for _ in range(100_000):
            bots["100,000 commands"].say(0, "gm: !next")
    times = defaultdict(list)
    for _ in range(2_000):
        for name, bot in bots.items():
            bot.deliver()
            times[name].append(bot.say(0, "gm: !next")[0])
    for name, bot in bots.items():
        start = median(launch_seconds("--db", bot.engine.database.path) for _ in range(7))
        size = bot.execute(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_page_size, pragma_freelist_count"
        ).fetchone()[0]
        ratio = median(times[name]) / median(times["fresh"])
        print(f"  {name:17}{ratio:5.2f}x, first answer {start:.2f} s after launch, {size / 1e6:.1f} MB of data")
    print(f"  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def crowd(bot, room, ruleset, actors, large):
    """A started sample game, filled up with NPCs, on a small map or one with ten times the places."""
    for line in (f"gm: !ruleset {ruleset}", "gm: !demo"):
        bot.say(room, line)
    known = []
    bot.engine.act(bot.engine.rooms.get(f"net/{room}").table_id, known.append)
    t = known[0]
    if t.map.grid or not t.map:
        bot.say(room, f"gm: !map {'26x25' if large else '8x8'}")
        spots = [f"{column}{row}" for row in range(8, 0, -1) for column in "HGFEDC"]
    else:
        spots = [place.name for place in t.map.places]
        extra = [spots[0], *[f"P{number}" for number in range(len(spots) * 9 * large)]]
        bot.say(room, "gm: !map " + " ".join(f'"{"-".join(chain)}"' for chain in [*t.map.links, extra]))
    for number in range(actors - len(t.actors)):
        bot.say(room, f'gm (dm): !npc Extra{number} at="{spots[number % len(spots)]}"')


def commands(folder):
    print("The slowest commands of each guided tour and of those that every table has (median of 5, in ms)")
    anywhere = ["status", "now", "map", "log", "help", "undo", "redo", "option", "npc Late", "remove Late", "r 2d6"]
    for ruleset, (actors, large) in itertools.product(RULESETS, [(8, False), (80, False), (8, True), (80, True)]):
        bot, times = Bot(folder / f"{ruleset}-{actors}-{large}.db"), defaultdict(list)
        tour = list(statements(HOST.rulesets[ruleset].read("tour", ".teban", "en").splitlines()))
        examples = [f"gm (dm): {command.example}" for command in HOST.rulesets[ruleset].commands if command.example]
        for room in range(5):
            crowd(bot, room, ruleset, actors, large)
            for line in [*tour, *[f"gm (dm): !{text}" for text in anywhere], *examples, *["gm: !next"] * 20]:
                times[line].append(bot.say(room, line)[0])
        ranked = sorted(((median(seconds), line) for line, seconds in times.items()), reverse=True)
        slowest = ", ".join(f"{line.partition(': ')[2].split()[0]} {seconds * 1e3:.1f}" for seconds, line in ranked[:3])
        print(f"  {ruleset:11}{actors:3} actors, {'large' if large else 'small'} map: {slowest}")


def launch(folder):
    print(f"teban play answers its first line {median(launch_seconds() for _ in range(11)):.2f} s after launch")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("durable", "scale", "commands", "launch"):
        # The system's temporary folder may be in memory, where a commit costs nothing.
        with tempfile.TemporaryDirectory(dir=Path.cwd()) as scratch:
            globals()[name](Path(scratch))
