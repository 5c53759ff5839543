"""Dice rolled and rendered, teban against d20 1.1.2.

    python -m venv d20-env && d20-env/bin/pip install d20==1.1.2
    python benchmarks/dice.py d20-env/bin/python [SEED]

d20 needs an environment of its own, because its lark-parser takes over the `lark` import. Each side runs
in a fresh process on the same expressions, new ones each time unless a seed is given. The two take turns, and
the best of five runs counts.
"""

import json
import random
import subprocess
import sys
import time
from functools import partial

RUNS = 5
ROLLS = 3000
COMMENTED = ("with comment", "from a palette")  # d20 reads comments only when asked to, and then caches nothing


def varied_numbers(pick: random.Random) -> str:
    dice = f"{pick.randint(1, 8)}d{pick.choice([4, 6, 8, 10, 12, 20, 100])}"
    return f"{dice}+{pick.randint(1, 30)}>={pick.randint(5, 60)}"


def varied_shapes(pick: random.Random) -> str:
    def dice() -> str:
        count = pick.randint(1, 6)
        keep = pick.choice(["", "", "", f"kh{pick.randint(1, count)}", f"kl{pick.randint(1, count)}"])
        return f"{count}d{pick.choice([4, 6, 8, 10, 12, 20, 100])}{keep}"

    text = dice()
    for _ in range(pick.randint(0, 3)):
        text += pick.choice("++-*") + pick.choice([dice(), str(pick.randint(1, 30))])
        if pick.random() < 0.1:
            text = f"({text})"
    return text + pick.choice(["", f">={pick.randint(5, 60)}", f"<={pick.randint(5, 60)}"])


def as_in_avrae(pick: random.Random) -> str:
    """With spaces, labels and rerolls."""

    def term() -> str:
        sides = pick.choice([4, 6, 8, 10, 12, 20])
        operation = pick.choice(["", "", "", "ro<3", "rr1", f"e{sides}", "mi2", f"ma{sides - 1}", "kh1"])
        text = pick.choice([f"{pick.randint(1, 8)}d{sides}{operation}", str(pick.randint(1, 12))])
        return text + pick.choice(["", "", "[fire]", "[cold iron]", " [sneak]"])

    space = pick.choice(["", " "])
    rest = "".join(f"{space}{pick.choice('+++-')}{space}{term()}" for _ in range(pick.randint(1, 4)))
    return f"{pick.randint(1, 4)}d{pick.choice([6, 8, 20])}{rest}"


def nested(pick: random.Random, depth: int = 3) -> str:
    """Most have a shape that has not come before, so caches help little."""
    if depth == 0 or (depth < 3 and pick.random() < 0.3):
        return (
            f"{pick.randint(1, 9)}d{pick.randint(2, 60)}" if depth or pick.random() < 0.6 else str(pick.randint(1, 999))
        )
    text = f"{nested(pick, depth - 1)}{pick.choice('+-*')}{nested(pick, depth - 1)}"
    return pick.choice([text, f"({text})", f"({text})/{pick.randint(2, 9)}"])


def long_chain(pick: random.Random) -> str:
    operands = [
        pick.choice([f"1d{pick.randint(2, 99)}", str(pick.randint(1, 999))]) for _ in range(pick.randint(5, 12))
    ]
    return "2d6" + "".join(pick.choice(["+", "-", "*", " + ", " / "]) + operand for operand in operands)


def with_comment(pick: random.Random) -> str:
    what = pick.choice(["Stealth", "to hit", "Dex save", "initiative", "Perception check", "longsword attack"])
    whom = pick.choice(["", f" vs goblin {pick.randint(1, 9)}", f" for round {pick.randint(1, 9)}"])
    return f"{pick.choice(['1d20', 'd20', '2d20kh1'])}{pick.randint(-2, 14):+}{pick.choice(['', '+1d4'])} {what}{whom}"


def from_a_palette(pick: random.Random) -> str:
    """Variables filled in, with a Japanese label."""
    bonuses = "".join(f"{pick.choice([0, 0, 1, 2, 3, 5, 8, -1, -2]):+}" for _ in range(pick.randint(1, 6)))
    dice = pick.choice([f"2d6{bonuses}", f"2d6{bonuses}>={pick.randint(7, 20)}", f"1d100<={pick.randint(1, 99)}"])
    return f"{dice} {pick.choice(['【目星】', '命中判定', '回避', '【正気度ロール】', 'ダメージ（両手持ち）'])}"


def halved_or_doubled(pick: random.Random) -> str:
    damage = f"{pick.randint(1, 12)}d{pick.choice([4, 6, 8, 10, 12])}+{pick.randint(1, 9)}"
    form = pick.choice(["({0})/2", "({0})*2", "2*({0})", "({0})+({0})", "({0})*5", "({0})/2-{1}", "({0}) / 2 + {1}"])
    return form.format(damage, pick.randint(1, 10))


def bare_dice(pick: random.Random) -> str:
    dice = [f"d{pick.choice([4, 6, 8, 10, 12, 20, 100, '%'])}" for _ in range(pick.randint(1, 4))]
    return pick.choice(["+", " + ", " +"]).join([*dice, str(pick.randint(1, 15))])


def hit_points(pick: random.Random) -> str:
    count = pick.randint(8, 40)
    return f"{count}d{pick.choice([6, 8, 10, 12, 20])} + {count * pick.randint(1, 9)}"


def spaced_check(pick: random.Random) -> str:
    dice, comparison = pick.choice(["1d20", "3d6", "2d10", "1d10e10"]), pick.choice([">=", ">", "<=", "<"])
    return f"{dice} + {pick.randint(0, 12)} - {pick.randint(0, 5)} {comparison} {pick.randint(5, 30)}"


def workloads(seed: int) -> dict[str, list[str]]:
    pick = random.Random(seed)
    repeated = {text: [text] * ROLLS for text in ("2d6", "2d6+3>=7", "4d6kh3", "8d6+2d8+5", "2d6ro<3 + 4")}
    everyday = (with_comment, from_a_palette, halved_or_doubled, bare_dice, hit_points, spaced_check)
    return repeated | {
        "varied numbers": [varied_numbers(pick) for _ in range(ROLLS)],
        "varied shapes": [varied_shapes(pick) for _ in range(ROLLS)],
        "as in Avrae": [as_in_avrae(pick) for _ in range(ROLLS)],
        "short, spaced": [f"1d{pick.randint(2, 100)} {pick.choice('+-')} {pick.randint(1, 99)}" for _ in range(ROLLS)],
        "long": [long_chain(pick) for _ in range(ROLLS)],
        "nested": [f"1d20+{nested(pick)}" for _ in range(ROLLS)],
        **{kind.__name__.replace("_", " "): [kind(pick) for _ in range(ROLLS)] for kind in everyday},
    }


def measure(library: str) -> None:
    if library == "d20":
        from d20 import roll
    else:
        from teban.core.dice import roll
    str(roll("1d4"))
    times = {}
    for name, expressions in json.load(sys.stdin).items():
        throw = partial(roll, allow_comments=True) if library == "d20" and name in COMMENTED else roll
        start = time.process_time()
        for text in expressions:
            str(throw(text))
        times[name] = (time.process_time() - start) / len(expressions) * 1e6
    print(json.dumps(times))


def compare(d20_python: str, seed: int) -> None:
    work = workloads(seed)
    runs: dict[str, list[dict[str, float]]] = {"teban": [], "d20": []}
    for _ in range(RUNS):
        for library, python in (("teban", sys.executable), ("d20", d20_python)):
            command = [python, "-P", __file__, "--measure", library]
            runs[library].append(json.loads(subprocess.check_output(command, input=json.dumps(work).encode())))
    print(f"seed {seed}")
    print(f"{'µs a roll':<18}{'teban':>8}{'d20':>8}")
    for name in work:
        ours, theirs = (min(run[name] for run in runs[library]) for library in runs)
        print(f"{name:<18}{ours:>8.1f}{theirs:>8.1f}{theirs / ours:>7.1f}x")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", library]:
            measure(library)
        case [d20_python]:
            compare(d20_python, random.randrange(10**6))
        case [d20_python, seed]:
            compare(d20_python, int(seed))
        case _:
            sys.exit(__doc__)
