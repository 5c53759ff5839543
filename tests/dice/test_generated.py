"""teban's own dice against the bcdice package, on generated commands."""

import json
import random
import re
import subprocess
from itertools import cycle
from pathlib import Path

import pytest

from teban.core.dice import parse
from teban.core.errors import Refusal


class Commands:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def maybe(self, *options):
        return self.pick(*options) if self.random.random() < 0.4 else ""

    def number(self):
        return self.pick("0", "1", "2", "2", "3", "3", "4", "5", "6", "6", "07", "8", "10", "12", "20", "66")

    def atom(self):
        return f"({self.arithmetic(self.number)})" if self.random.random() < 0.15 else self.number()

    def arithmetic(self, operand=None):
        def signed():
            return self.pick("", "", "", "", "", "", "-", "+", "--", "-+") + (operand or self.atom)()

        text = signed()
        while self.random.random() < 0.45:
            sign = self.pick(*"++--*/")
            text += sign + signed() + (self.maybe(*"UCRF") if sign == "/" else "")
        return text

    def target(self):
        return self.pick(">=", "<=", ">", "<", "=", "<>", "==", "=>", "=<", "!=") + self.arithmetic()

    def dice(self):
        keep = self.maybe(lambda: self.pick("KH", "KL", "DH", "DL") + self.maybe(self.atom), "MAX", "MIN")
        return self.pick(self.atom, self.atom, "") + "D" + self.pick(self.atom, self.atom, self.atom, "") + keep

    def sum(self):
        def operand():
            return self.pick(self.dice, self.dice, self.dice, self.atom, lambda: f"({self.arithmetic(self.dice)})")

        return self.arithmetic(operand) + self.maybe(self.target, self.target, ">=?")

    def pool(self, kind):
        return "+".join(f"{self.atom()}{kind}{self.atom()}" for _ in range(self.pick(1, 1, 2)))

    def scatter(self):
        return self.pool("B") + self.maybe(self.target)

    def cascade(self):
        again = self.pick(self.arithmetic, self.target)
        return self.pool("R") + self.pick(f"[{again}]", "") + self.pick(self.target, "") + self.maybe(f"@{again}")

    def open_ended(self):
        again, modifier = self.arithmetic(), self.maybe(lambda: self.pick("+", "-") + self.arithmetic())
        rest = modifier + self.maybe(self.target)
        return self.pool("U") + self.pick(f"[{again}]{rest}", f"{rest}@{again}")

    def tally(self):
        return self.pool(self.pick("TY", "TZ"))

    def calculation(self):
        return "C" + self.pick(self.arithmetic, lambda: f"({self.arithmetic()})")

    def choice(self):
        items = [self.pick("a", "Bb", "c d", "猫", " e ", "", "1-4", "A-D") for _ in range(self.pick(1, 2, 3, 5))]
        # The package garbles items that two spaces separate, which BCDice on Ruby does not.
        listed = self.pick(f"[{','.join(items)}]", f"({','.join(items)})", " " + " ".join(" ".join(items).split()))
        return "choice" + self.maybe("0", "1", "2", "3") + listed

    def d66(self):
        return "D66" + self.maybe(*"ANSD")

    def command(self, kind):
        text = self.maybe("S") + getattr(self, kind)() + self.maybe(" 攻撃", " 2nd attack")
        if self.random.random() < 0.1:
            text = self.maybe("s") + self.pick("x2 ", "rep1 ", "repeat3 ") + text
        return self.pick(text, text.lower())

    def mutant(self):
        """Nearly a command: what BCDice makes of it, we must too."""
        text = self.command(self.pick("sum", "scatter", "cascade", "open_ended", "calculation"))
        at = self.random.randrange(len(text))
        return text[:at] + self.pick(*"DBRUCFKHS+-*/()[]<>=@?1", "") + text[at + self.pick(0, 1) :]


# Where BCDice prints an error of its own, or makes a number up, teban refuses.
BCDICE_ERROR = re.compile("条件が|ゼロ除算|としてください|できません")
MADE_UP = {"dice.division_by_zero", "dice.negative_count", "dice.bad_sides", "dice.endless", "dice.too_many_dice"}
PAST_BCDICE_LIMITS = re.compile(r"(?<!\d)(20[1-9]|2[1-9]\d|[3-9]\d\d|\d{4,})[DBRUT]|[DBRU]\d{5}")
OUR_ADDITIONS = re.compile(r"\[|RR|[-+]{2}|^(s?(x|rep|repeat)\d+ )?s?[-+]+[\d(].*[BRUT]", re.IGNORECASE)


def answered_by_bcdice(package, kind):
    make = Commands(kind)
    cases = [
        (make.mutant() if kind == "mutant" else make.command(kind), [make.random.randrange(10**6) for _ in range(61)])
        for _ in range(500)
    ]
    script = str(Path(__file__).with_name("reference.js"))
    done = subprocess.run(["node", script], input=json.dumps(cases).encode(), cwd=package.folder, capture_output=True)
    # A negative zero is JavaScript's, not BCDice's.
    answers = [theirs and [theirs[0].replace("-0.0", "0"), theirs[1]] for theirs in json.loads(done.stdout)]
    return zip(cases, answers, strict=True)


@pytest.mark.parametrize(
    "kind", ["sum", "scatter", "cascade", "open_ended", "tally", "calculation", "choice", "d66", "mutant"]
)
def test_same_line_as_bcdice(package, kind):
    wrong, agreed = [], 0
    for (text, numbers), theirs in answered_by_bcdice(package, kind):
        stream = cycle(numbers)
        try:
            command = parse(text)
            rolled = command and command.roll(lambda sides, stream=stream: next(stream) % sides + 1)
        except Refusal as refusal:
            if theirs and refusal.text.key not in MADE_UP and not BCDICE_ERROR.search(theirs[0]):
                wrong.append((text, str(refusal), theirs))
            continue
        ours = rolled and [str(rolled), rolled.secret]
        if ours == theirs:
            agreed += bool(ours)
        elif theirs and ours and (PAST_BCDICE_LIMITS.search(theirs[0]) or len(theirs[0].encode()) > 4096):
            continue
        elif theirs or not OUR_ADDITIONS.search(text):
            wrong.append((text, ours, theirs))
    assert wrong == []
    assert agreed > (50 if kind == "mutant" else 100)  # most mutants are no command at all


@pytest.mark.parametrize("kind", ["sum", "scatter", "cascade", "open_ended"])
def test_the_childs_shortcuts_change_no_line(package, patient_child, kind):
    agreed = 0
    for (text, numbers), theirs in answered_by_bcdice(package, kind):
        stream = cycle(numbers)
        ours = patient_child.ask(
            "DiceBot", text, lambda sides, stream=stream: next(stream) % sides + 1, patient_child.deadline()
        )
        assert ours.fault != "too_much_work"
        # In a long explosion of mixed dice, the child draws the faces in another order.
        if theirs and not ours.fault and len(theirs[0]) < 400 and not PAST_BCDICE_LIMITS.search(theirs[0]):
            assert [ours.text, ours.secret] == theirs
            agreed += 1
    assert agreed > 100
