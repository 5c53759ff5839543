"""Fuzzes commands, dice and pasted imports with atheris, from every step of each ruleset's tour in both languages.

    pip install atheris
    python benchmarks/fuzz.py CORPUS_FOLDER -max_total_time=600

An input is two bytes that choose the step, then messages, each after a NUL and a byte that chooses the speaker.
Faults and slow commands are printed, each kind once. Other options are libFuzzer's.
"""

import sys
import traceback
from pathlib import Path
from time import process_time

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
with atheris.instrument_imports(include=["teban"]):
    from support.midgame import RULESETS, SPEAKERS, commands, moments

    MOMENTS = [moment for ruleset in RULESETS for language in ("en", "ja") for moment in moments(ruleset, language)]

SLOW_SECONDS = 0.5  # the instrumented code is about five times slower
FOUND = set()


def seed(corpus):
    """The tours' own next lines, and every command's example."""
    corpus.mkdir(parents=True)
    for number, moment in enumerate(MOMENTS):
        examples = sorted({f"gm (dm): {command.example}" for command in commands(moment.ruleset).values()})
        for kind, lines in (("tour", moment.rest[:3]), ("example", examples[number % 15 :: 15])):
            spoken = [line.partition(": ") for line in lines]
            messages = [bytes([0, 10 + SPEAKERS.index(who)]) + text.encode() for who, _, text in spoken]
            (corpus / f"{kind}-{number}").write_bytes(number.to_bytes(2) + b"".join(messages))
    names = {name for ruleset in RULESETS for name in commands(ruleset)}
    words = [f"!{name} ".encode() for name in sorted(names)]
    escaped = ['"' + "".join(f"\\x{byte:02x}" for byte in word) + '"' for word in words]
    (corpus / "words").write_text("\n".join(escaped))


def attempt(data):
    moment = MOMENTS[int.from_bytes(data[:2]) % len(MOMENTS)]
    with moment.table() as table:
        play(moment, table, data[2:].split(b"\0")[:8])


def play(moment, table, messages):
    said = []
    for message in filter(None, messages):
        speaker, text = SPEAKERS[message[0] % len(SPEAKERS)], message[1:].decode(errors="ignore")
        said.append(f"{speaker}: {text}")
        start = process_time()
        fault = table.run(said[-1]).fault
        if fault:
            kind = f"{type(fault).__name__} at {traceback.extract_tb(fault.__traceback__)[-1]}"
        elif process_time() - start > SLOW_SECONDS:
            kind = f"slow: {text[:8]}"
        else:
            continue
        if kind not in FOUND:
            FOUND.add(kind)
            print("FOUND", kind, moment, said, flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if not folder.exists():
        seed(folder)
    atheris.Setup([*sys.argv, f"-dict={folder / 'words'}", "-max_len=400"], attempt)
    atheris.Fuzz()
