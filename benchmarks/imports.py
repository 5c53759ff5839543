"""How long the largest imports and map pictures hold up other rooms, with the process capped at 512 MB.

python benchmarks/imports.py [imports] [palettes] [pictures]

An import runs on the event loop, so its own time is the hold-up. A picture is drawn in a thread, so the hold-up is
the longest that a command at another table takes meanwhile. limits.py has the imports that are refused.
"""

import json
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from random import Random
from time import perf_counter, process_time, sleep

from teban.bridge.bot import THREAD_TURN_SECONDS
from teban.bridge.picture import draw
from teban.core import files, limits
from teban.core.maps import square_name
from teban.core.messages import File, MapView, Message, Token
from teban.core.testing import TestTable

MEMORY = 512 * 1024 * 1024
VALUES = files.MAX_VALUES
GRID = 'map = "52x99"\n'
TABLE = "[tables.T#]\ndice = '1D10000'\nrows = ['1-10000:a']\n"
SQUARES = [square_name(column, row) for column in range(limits.GRID_COLUMNS) for row in range(limits.GRID_ROWS)]


def numbered(template, count):
    return "".join(template.replace("#", str(number)) for number in range(1, count + 1))


def characters(count, fields, palette=0):
    params = [{"label": f"技能{number}", "value": number} for number in range(fields)]
    sheets = [
        {"name": f"敵{number}", "params": params, "commands": numbered(f"1d100<=# 【技{number}の#】\n", palette)}
        for number in range(count)
    ]
    return json.dumps(sheets, ensure_ascii=False)


def largest_files():
    return {
        "an ordinary character": characters(1, 30, palette=80),
        "100 characters": characters(100, 28),
        "14 characters of 199 fields": characters(14, 199),
        "deep XML": "<character>" + "<a>" * 30_000 + "</a>" * 30_000 + "</character>",
        "the longest table": "T\n1D4998\n" + numbered("#:あいうえおかきくけこ\n", 4998),
        "200 NPCs": GRID + numbered("[npc.敵#]\nhp = 9\ninit = 3\nagi = 4\nat = 'A1'\nskills = ['a', 'b']\n", 200),
        "15 NPCs of 198 fields": "[npc.敵]\ncount = 15\n" + numbered("技能# = 1\n", 198),
        "the most walls": GRID + f"walls = {SQUARES[: VALUES - 1]}",
        "100 tables": numbered(TABLE, 100),
    }


def laurentia():
    table = TestTable()
    table("gm: !ruleset laurentia")
    return table


def timed(table, text, file=None):
    """The milliseconds of processor time that a direct message from the GM took, and whether it was refused."""
    data = file.encode() if isinstance(file, str) else file
    message = Message(sender="terminal/gm", text=text, room=None, file=data and File("file.txt", data))
    start = process_time()
    outcome = table.engine.handle(message)
    assert outcome.fault is None, outcome.fault
    return (process_time() - start) * 1000, outcome.refused


def show(name, milliseconds, refused):
    print(f"{name:32}{milliseconds:6.0f} ms{'  refused' * refused}")


def imports():
    for name, file in largest_files().items():
        show(name, *min(timed(laurentia(), "!import", file) for _ in range(3)))


def palettes():
    """A GM's lines are looked up in the palette of every NPC."""
    table = laurentia()
    for batch in range(4):
        assert not timed(table, "!import", characters(50, 5, palette=110).replace("敵", f"敵{batch}-"))[1]
    for line in ("!typo", "!技7の7", "!p 技", "1d6+{技能1}", "{talk}", ":技能1-1"):
        show(f"200 palettes: {line}", *timed(table, line))


def pictures():
    random = Random(0)
    places = tuple(f"場所その{number}" for number in range(limits.PLACES))
    views = {
        "a small grid": MapView(grid=(8, 6), tokens=tuple(Token(f"敵{row}", f"B{row}") for row in range(1, 7))),
        "the fullest grid": MapView(
            grid=(limits.GRID_COLUMNS, limits.GRID_ROWS),
            tokens=tuple(Token(f"敵{number}", random.choice(SQUARES)) for number in range(limits.ACTORS)),
            notes=tuple((square, "古い井戸" * 30) for square in SQUARES),
        ),
        "a small town": MapView(places=places[:9], links=tuple(pairwise(places[:9]))),
        "the fullest town": MapView(
            places=places,
            links=tuple(tuple(random.sample(places, 2)) for _ in range(limits.LINKS)),
            tokens=tuple(Token(place, place) for place in places),
            notes=tuple((place, "古い井戸" * 250) for place in places),
        ),
    }
    table = laurentia()
    table.play("gm: !demo\ngm: !start")
    sys.setswitchinterval(THREAD_TURN_SECONDS)
    with ThreadPoolExecutor(1) as pool:
        for name, view in views.items():
            began, drawing, longest = perf_counter(), pool.submit(draw, view), 0
            while not drawing.done():
                due = perf_counter() + 0.005
                sleep(0.005)
                table("gm: !set Aria hp+=1")
                longest = max(longest, perf_counter() - due)
            size = len(drawing.result()) // 1024
            print(f"{name:32}{longest * 1000:6.0f} ms  (drawn in {perf_counter() - began:.2f} s, {size} KB)")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for benchmark in (imports, palettes, pictures):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
