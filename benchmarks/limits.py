"""How long each limit in docs/limits.md takes to refuse, just past it and far past it, under a cap of 512 MB.

    python benchmarks/limits.py [WORD]

Each case is one message through the engine, in a process of its own, so it pays for whatever is loaded on first use.
The time is on the clock, since Node's counts too. WORD picks the rows of the manual, or the set-ups, that hold it.
"""

import io
import multiprocessing
import random
import re
import resource
import sys
import zipfile
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from imports import GRID, MEMORY, SQUARES, TABLE, characters, numbered

from teban.core import files
from teban.core.dice import random_face
from teban.core.messages import File, Message
from teban.core.script import ROOM
from teban.core.testing import TestTable

AIM_MS = 100
PASTE = 60_000  # about the most that Matrix carries in one message
#: Rows of the manual that only shorten, or that nothing typed can reach.
NOT_MEASURED = {
    "Lines that are read",
    "A ruleset's procedure, past which the command fails as the ruleset's fault",
    "A result",
    "Node, if it hangs",
    "Address space that Node needs under `ulimit -v`",
    "`!export` and `!tables show`",
    "`!p`",
}
ARIA = "!ruleset laurentia\n!join Aria"
NOVA = "!ruleset nova\n!demo\n!join Aria"


class Case(NamedTuple):
    """`reason` must be in the reply. Bytes are sent as a file with `!import`. Each line of `setup` is a message."""

    reason: str
    near: str | bytes
    far: str | bytes | None = None
    setup: str | list[str] = "!gm"


def pasted(unit, head="", tail=""):
    return head + unit * (PASTE // len(unit.encode())) + tail


def filled(unit, head="", tail=""):
    return head + unit * ((files.MAX_TEXT_BYTES - 100) // len(unit.encode())) + tail


def zipped(megabytes):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("data.xml", "w") as file:
        for _ in range(megabytes):
            file.write(b" " * 2**20)
    return output.getvalue()


def in_batches(head, template, count, size=50):
    words = numbered(f"{template}\n", count).splitlines()
    return [f"{head} {' '.join(words[start : start + size])}" for start in range(0, count, size)]


def new_shapes():
    pick = random.Random(1)
    return "\n".join("1d6" + "".join(pick.choices(["*1", "/1"], k=490)) for _ in range(60))


def archive(count):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as zip_file:
        for number in range(count):
            zip_file.writestr(str(number), "")
    return output.getvalue()


def chain(depth):
    return "!import 1d6+{v0}\n" + "".join(f"//v{level}={{v{level + 1}}}\n" for level in range(depth)) + f"//v{depth}=1"


def paired_rows(count):
    return "T\n1D10000\n" + "".join(f"{2 * line + 1},{2 * line + 2}:あいうえお\n" for line in range(count))


def full_game():
    """Just under 1 MB."""
    return ["!gm", "!npc N x200", *(f"!set N{n % 200 + 1} f{n // 200}={'x' * 1000}" for n in range(1000))]


def a_message():
    return {
        "Commands": [
            Case("commands in one", "1d6\n" * 101, pasted("!now\n"), ARIA),
            Case("one message", numbered("!set N1 f0=#\n", 101), None, full_game()),
            Case("commands in one", "K20\n" * 101, None, "!system SwordWorld2.5"),
        ],
        "Characters in one command, unless it is `!import`": [
            Case("in a command", "!roll 1d6 " + "a" * 1991, pasted("a ", "!roll 1d6 "))
        ],
        "Work, after which its later commands are refused": [
            Case("one message", "20000d6\n" * 3, "20000d6\n" * 100),
            Case("one message", "!odds 300d6\n" * 12, "!odds 300d6\n" * 100),
            Case("one message", ("x100 " + "+".join(["0d6"] * 240) + "\n") * 60, new_shapes()),
            Case("one message", "!help\n" * 100, "!status\n" * 100, f"{ARIA}\n!npc N x199"),
            Case("one message", "x30 K20\n" * 3, "x100 K20\n" * 100, "!system SwordWorld2.5"),
            Case("one message", "!1st\n" * 700, None, "!system SwordWorld2.5"),
        ],
    }


def a_table():
    places = "".join(f"-P{number}" for number in range(200))
    links = [f"P{a}-P{b}" for a in range(60) for b in range(a)]
    return {
        "Characters": [Case("at a table", "!npc N x200", "!npc N x999999999", ARIA)],
        "Made-up fields, skills and effects on one character": [
            Case(
                "fields",
                "!set Aria a=1",
                "!set Aria " + numbered("g#=1 ", 290),
                ["!join Aria", *in_batches("!set Aria", "f#=1", 200)],
            ),
            Case("skills", "!skill Aria Last", None, f"{ARIA}\n" + numbered("!skill Aria S#\n", 100)),
            Case("effects", "!effect Aria Last", None, f"{ARIA}\n" + numbered("!effect Aria E#\n", 50)),
        ],
        "Length of a name, and of a value": [
            Case("in a name", "!join " + "a" * 65, "!join " + "あ" * 990),
            Case("in a value", "!join Aria memo=" + "a" * 1001, filled("a", 'title = "', '"').encode()),
        ],
        "A scenario's introduction": [
            Case("4000", f'!import intro = "{"a" * 4001}"', filled("a", 'intro = "', '"').encode())
        ],
        "Entries that `+=` may bring a list to": [
            Case("in a list", *(f"!set Aria styles+={numbered('s#,', count)}" for count in (201, 220)), NOVA)
        ],
        "A number on a sheet": [Case("a number", "!set Aria hp=1000000000001", "!set Aria hp=" + "9" * 99, ARIA)],
        "A grid": [Case("columns", "!map 53x99", "!map 999999x999999", ARIA), Case("rows", "!map 52x100", None, ARIA)],
        "Linked places, and links": [
            Case("places", f"!map A{places}", f'map = "{numbered("P#-", 2000)}A"'.encode(), ARIA),
            Case("links", *(f'map = "{" ".join(links[:count])}"'.encode() for count in (1001, 1400)), ARIA),
        ],
        "The stored game": [Case("in bytes", f"!set N1 g={'x' * 1000} h={'x' * 900}", None, full_game())],
        "Undo": [
            Case("goes back", "!undo", None, "!gm\n!join Aria\n" + numbered("!set Aria hp=#\n", 250) + "!undo\n" * 200)
        ],
        "`!log`": [Case("log lines", "!log 201", "!log 999999999")],
        "A deadline": [Case("at least", "!option deadline 9s", "!option deadline 1s", ARIA)],
        "Minor actions in a N◎VA turn": [Case("9", "!set Aria minors=10", "!set Aria minors=999999999", NOVA)],
        "Things active at once on a Grail War character": [
            Case(
                "50",
                "!as Keeper activate Last",
                None,
                "!ruleset grail\n!demo\n!start\n" + numbered("!as Keeper activate S#\n", 50),
            )
        ],
    }


def dice():
    system = "!system SwordWorld2.5"
    too_many = [
        ("20001d6", "9" * 99 + "d6"),
        ("x100 201d6", "x100 20000d6"),
        ("19000d6e6", "1d1000000e>1"),
        ("19000u6[6]", "1u1000000[2]"),
        ("19000r6[6]>=3", "1r1000000[2]>=3"),
        ("x100 1r400[2]>=3", "999999999d66"),
    ]
    return {
        "Dice in one command, with rerolls and repeats": [
            *(Case("Too many dice", *pair, setup) for setup in ("!gm", system) for pair in too_many),
            Case("Too many dice", "x100 GR101", "x100 GR200", system),
            Case("Too many dice", "20001DX", "999999999DX", "!system DoubleCross"),
        ],
        "Sides": [
            Case("sides", "1d1000001", "1d" + "9" * 99),
            Case("sides", "1d1000001", "1d" + "9" * 15, system),
            Case("20", "5ty21", "20000ty1000000"),
        ],
        "Keeps, rerolls and clamps on one lot of dice": [Case("keeps", "1d6" + "mi2" * 9, "20000d6" + "mi2ma5" * 160)],
        "A formula": [
            Case("too long", "1d6" + "+1" * 499, "!r 1d6" + " + 1" * 490),
            Case("parentheses", "(" * 65 + "1d6" + ")" * 65, "(" * 490 + "1d6" + ")" * 490),
            Case("digits", "1d6+" + "9" * 101, "1d6" + "*99999999" * 100),
        ],
        "Repeats, and items in a `choice`": [
            Case("repeated", "x101 1d6", "x999999999 1d6"),
            Case("repeated", "x101 K20", "x999999999 K20", system),
            Case("choose", "choice[1-101]", "choice[1-" + "9" * 90 + "]"),
        ],
        "`!odds`": [
            Case("too large", "!odds 1000d100", "!odds 20000d1000000"),
            Case("too large", "!odds " + "+".join(["1d5000rr1"] * 90), "!odds 20000d1000000kh10000"),
        ],
        "A roll under `!system`": [
            Case("15 digits", "1d6+" + "9" * 16, "1d6+" + "9" * 900, system),
            Case("one roll", "GR3000", "GR999999999", system),
            Case("one roll", "x100 GR400", "x100 " + "+".join(["0d6"] * 240), system),
            Case("one roll", "2000BT3C+5>=11", "999999999BT3C+5>=11", "!system BattleTech"),
            Case("one roll", "99999E", "999999999E", "!system EarthDawn4"),
        ],
    }


def imports():
    too_many_values = [
        (characters(16, 199), characters(30, 199)),
        (filled("{},", '{"params":[', "{}]}"), filled('<data name="a">1</data>', "<character>", "</character>")),
        [f"[npc.敵]\ncount = {count}\n" + numbered("技能# = 1\n", 199) for count in (16, 199)],
        (numbered("[npc.N#]\nhp = '19000d#'\n", 200), numbered("[npc.N#]\nhp = '#" + "+1" * 100 + "'\n", 200)),
        (
            GRID + f"walls = {SQUARES[:3001]}",
            GRID + "[places]\n" + "".join(f"{square} = {{ note = 'x' }}\n" for square in SQUARES[:4990]),
        ),
        (filled("A-B ", 'map = "', '"'), filled("[],", "map = [", "]")),
    ]
    return {
        "An attachment": [
            Case("too large", b" " * (10 * 2**20 + 1), b" " * 100 * 2**20),
            Case("too many files", archive(1001), archive(60_000)),
        ],
        "Text, be it pasted, attached or unpacked": [
            Case("too large", b"a" * (256 * 1024 + 1), "!import " + "あ" * 2**20),
            Case("too large", zipped(1), zipped(600)),
            Case("too many lines", "!import " + "1d6\n" * 5001, filled("あ\n").encode("cp932")),
        ],
        "Values set by one import. Copies count, and dice and lists count as several": [
            Case("too many values", near.encode(), far.encode(), ARIA) for near, far in too_many_values
        ],
        "Parts in a scenario's dotted key": [
            Case("too deeply", b"[npc" + b".a" * 13 + b"]\nhp = 1", filled(".a", "[npc", "]\nhp = 1").encode())
        ],
        "Characters in a file of sheets": [
            Case("up to 100", characters(101, 5).encode(), filled("<character/>", "<room>", "</room>").encode())
        ],
        "A character's palette and memo together": [
            Case("30000", "!import " + "1d100<=50 Search\n" * 1800, filled("1d100<=50 " * 10 + "\n").encode())
        ],
        "Variables": [
            Case("deep", "1d6+{v0}", None, [chain(21)]),
            Case("deep", "1d6+{v0}", None, [chain(1500)]),
            Case(
                "2000", "1d6" + "+{a}" * 3, "1d6" + "+{b}" * 490, [f"!import 1d6\n//a={'1' * 700}\n//b={'{a}' * 600}"]
            ),
        ],
        "Random tables": [
            Case("holds 100", "!import Last\n1D1\n1:a", None, ["!gm", "!import " + numbered(TABLE, 100)]),
            Case("holds 100", *(numbered(TABLE, count).encode() for count in (101, 500))),
            Case("100 dice", "!import T\n101D6\n1:a", "!import T\n1D999999999\n1:a"),
            Case("2000", "!import T\n1D1\n1:" + "a" * 2001, filled("a", "T\n1D1\n1:").encode()),
            Case("5000 rows", *(paired_rows(count).encode() for count in (2501, 4900))),
        ],
        "Rolls on a random table at once": [Case("20 times", "x21 T", "x999999999 T", ["!import T\n1D1\n1:a"])],
    }


def largest_answered():
    """What is just within the limits on dice makes other rooms wait too. imports.py has the largest imports."""
    texts = [
        "20000d1000000",
        "20000d6" + "mi2ma5" * 3 + "dl1dh1",
        "10000d1000000" + "".join(f"ro>{face}" for face in range(8)),
        "x100 " + "+".join(["0d6ro1"] * 140),
        "-(1+1*" * 64 + "1d6" + ")" * 64,
        "!odds 300d6",
        "!odds 5d100kh2",
    ]
    under_system = ["K20+5@9", "x100 K20+5@9", "K20\n" * 100, "20000d1000000", "20000d6kh3>=3"]
    return [Case("", text) for text in texts] + [Case("", text, None, "!system SwordWorld2.5") for text in under_system]


def measure(case, sent, result):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    table = TestTable()
    for line in case.setup.splitlines() if isinstance(case.setup, str) else case.setup:
        table.send("gm", line)
    text, file = ("!import", File("file.txt", sent)) if isinstance(sent, bytes) else (sent, None)
    table.engine.faces = random_face
    start = perf_counter()
    outcome = table.engine.handle(Message(sender="terminal/gm", text=text, room=ROOM, file=file))
    milliseconds = (perf_counter() - start) * 1000
    said = " ".join(reply.text for reply in outcome.replies)
    expected = outcome.fault is None and outcome.refused == bool(case.reason) and case.reason in said
    result.send((milliseconds, "" if expected else f"UNEXPECTED: {said[-200:]!r}"))


def run(case, sent):
    """Prints the time, and gives whether the case was as it should be."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=measure, args=(case, sent, theirs))
    process.start()
    theirs.close()
    milliseconds, surprise = ours.recv()
    process.join()
    system = case.setup.removeprefix("!system ") + ": " if "!system " in case.setup else ""
    shown = system + (sent[:40].decode(errors="ignore") if isinstance(sent, bytes) else sent[:40])
    slow = "  SLOW" if milliseconds > AIM_MS else ""
    print(f"{milliseconds:6.0f} ms {len(sent):>11,}  {shown!r}{slow} {surprise}", flush=True)
    return milliseconds, not surprise


def rows_of_the_manual():
    page = (Path(__file__).parent.parent / "docs/limits.md").read_text("utf-8")
    return set(re.findall(r"^\| (.+?) \|", page.partition("## Networks")[0], re.MULTILINE)) - {"What"}


def main(word=""):
    rows = a_message() | a_table() | dice() | imports()
    assert not (missed := rows_of_the_manual() ^ rows.keys() ^ NOT_MEASURED), missed
    TestTable()("gm: !help")
    results = []
    for row, cases in (rows | {"Answered, just within the limits": largest_answered()}).items():
        if chosen := [case for case in cases if word in row or word in str(case.setup)[:40]]:
            print(row)
            results += [(*run(case, sent), case.reason) for case in chosen for sent in (case.near, case.far) if sent]
    refusals = [milliseconds for milliseconds, _, reason in results if reason]
    slow = sum(each > AIM_MS for each in refusals)
    print(f"{len(refusals)} refusals: {slow} over {AIM_MS} ms, and the slowest {max(refusals, default=0):.0f} ms")
    return not all(expected for _, expected, _ in results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
