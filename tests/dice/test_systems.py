"""`!system`, and the Node child behind it."""

import json
import os
import signal
import subprocess
import sys

import pytest

from teban.core.errors import Refusal
from teban.core.storage import Database
from teban.plugins import bcdice
from teban.plugins.bcdice.child import Child
from teban.plugins.bcdice.package import InstallError, Package


@pytest.fixture
def playing(chat, patient_child):
    def choose(system):
        chat(f"gm: !system {system}")
        return lambda text: chat(f"alice: {text}").get("room", "").removeprefix("alice: ")

    return choose


@pytest.mark.parametrize(
    ("system", "typed", "line"),
    [
        ("Cthulhu7th", "ｃｃ　＜＝　５０　目星", "(1D100<=50) ボーナス・ペナルティダイス[0] ＞ 52 ＞ 52 ＞ 失敗 目星"),
        ("Cthulhu", "CBR(50, 3) a, 2", "(1d100<=50,3) ＞ 5[スペシャル,失敗] ＞ 部分的成功 a, 2"),
        ("Cthulhu", "d% <= 50", "(1D100<=50) ＞ 5 ＞ 成功"),
        ("SwordWorld2.5", "K20 + 5 @ 10", "KeyNo.20c[10]+5 ＞ 2D:[5,2]=7 ＞ 5+5 ＞ 10"),
        ("SwordWorld2.5", "K20 [13] slash", "KeyNo.20 ＞ 2D:[5,2]=7 ＞ 5 slash"),
        ("SwordWorld2.5", "2d6 [3]", "(2D6) ＞ 7[5,2] ＞ 7 [3]"),
        ("SwordWorld2.5", "2d6[fire]+1 x", "(2D6+1) ＞ 7[5,2]+1 ＞ 8 [fire] x"),
        ("SwordWorld2.5", "1d20 + 5 adv", "(2D20KH1+5) ＞ 5[2,5]+5 ＞ 10"),
        ("SwordWorld2.5", "2d6ro2", "(2D6RO2) ＞ 11[5,2→6] ＞ 11"),
        (
            "SwordWorld2.5",
            "ｘ２　1d6 + 1",
            "\n".join(["", "#1", "(1D6+1) ＞ 5[5]+1 ＞ 6", "", "#2", "(1D6+1) ＞ 2[2]+1 ＞ 3"]),
        ),
        ("SwordWorld2.5", "-1d6*0", "(-1D6*0) ＞ -5[5]*0 ＞ 0"),
        ("ShinobiGami", "D66", "(D66) ＞ 25"),
        ("Cthulhu7th", "maybe so", ""),
        ("Cthulhu7th", "3 + 4", ""),
    ],
)
def test_typed_as_people_do(playing, system, typed, line):
    assert playing(system)(typed) == line


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("1d6/0", "division by zero"),
        ("K20+1/0", "division by zero"),
        ("x2 1d6/(1d6-2)", "division by zero"),
        ("1d0", "sides"),
        ("1d1000001", "sides"),
        ("(1-2)d6", "negative"),
        ("20001d6", "Too many dice"),
        ("x100 201d6", "Too many dice"),
        ("1d6+9007199254740993", "15 digits"),
        ("K20 + 1.5", "part of the roll"),
        ("K20 +3攻撃", "part of the roll"),
        ("K20 adv", "single d20"),
        ("x101 K20", "from 1 to 100"),
    ],
)
def test_never_silently_wrong(playing, chat, typed, words):
    assert words in playing("SwordWorld2.5")(typed)
    assert chat.outcome.refused


def test_large_rolls_give_their_real_totals(playing, chat):
    say = playing("SwordWorld2.5")
    chat.table.engine.faces = lambda sides: sides
    assert say("201d6").endswith("6,6] ＞ 1206")
    assert say("20000d1000000") == "(20000D1000000) ＞ 20000000000"
    assert say("3000b6") == "(3000B6) ＞ [6]×3000"


def test_secret_and_blind_rolls(playing, chat):
    playing("SwordWorld2.5")
    assert {to: "KeyNo" in text for to, text in chat("alice: SK20").items()} == {
        "room": False,
        "alice": True,
        "gm": True,
    }
    assert {to: "KeyNo" in text for to, text in chat("alice: !blind K20").items()} == {"room": False, "gm": True}


def test_choosing_searching_and_help(chat, patient_child):
    assert "Cthulhu7th: 新クトゥルフ神話TRPG" in chat("alice: !system ｸﾄｩﾙﾌ")["room"]
    assert "Cthulhu7th" in chat("alice: !system cthulu7th")["room"]
    assert "No dice system" in chat("alice: !system zzzzzz")["room"]
    assert "Only the GM" in chat("alice: !system Cthulhu7th")["room"]
    assert chat("alice: CC<=50") == {}
    chat("gm: !system 新クトゥルフ神話TRPG")
    assert "CC(x)" in chat("alice: !help system")["room"]
    assert "1D100<=50" in chat("alice: !CC<=50")["room"]
    chat("gm: !system off")
    assert chat("alice: CC<=50") == {}


def test_faces_are_journalled_and_the_choice_is_kept(new_chat, patient_child):
    database = Database()
    new_chat(database)("gm: !system SwordWorld2.5")
    chat = new_chat(database)
    chat("@dice 5 2")
    chat("alice: K20")
    assert "[[6,5],[6,2]]" in str(database.execute("SELECT * FROM journal").fetchall())


def test_without_the_package(playing, chat, monkeypatch, tmp_path):
    say = playing("Cthulhu7th")
    monkeypatch.setattr(bcdice, "default_folder", lambda: tmp_path)
    assert "teban bcdice install" in say("!system Cthulhu")
    assert "teban bcdice install" in say("1d100<=50")
    assert say("hello") == ""
    chat("gm: !system off")
    assert say("1d6") == "(1D6) ＞ 5"


def test_a_failed_install_leaves_what_was_there(tmp_path, monkeypatch):
    for program in ("node", "npm"):
        (tmp_path / program).write_text("#!/bin/sh\necho no network >&2\nexit 1\n")
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = tmp_path / "data" / "bcdice"
    (folder / "kept").mkdir(parents=True)
    with pytest.raises(InstallError, match="no network"):
        Package(folder).install()
    assert sorted(path.name for path in folder.parent.rglob("*")) == ["bcdice", "kept"]


@pytest.fixture
def child(package):
    child = Child(package.folder, patience=30)
    yield child
    child.close()


def ask(child, faces=lambda sides: 4):
    return child.ask("DiceBot", "1d6", faces, child.deadline()).text


def test_a_dead_child_is_replaced_unnoticed(child):
    assert child.pid is None
    ask(child)
    os.kill(child.pid, signal.SIGKILL)
    assert ask(child) == "(1D6) ＞ 4"


def test_a_hung_child_is_refused_and_replaced(child):
    ask(child)
    hung, child.patience = child.pid, 0.4
    os.kill(hung, signal.SIGSTOP)
    with pytest.raises(Refusal) as refusal:
        ask(child)
    assert refusal.value.text.key == "bcdice.too_slow"
    with pytest.raises(ProcessLookupError):
        os.kill(hung, 0)
    child.patience = 30
    assert ask(child) == "(1D6) ＞ 4"


def test_a_roll_abandoned_half_way_does_not_spill_into_the_next(child):
    def no_faces(sides):
        raise Refusal("none")

    ask(child)
    pid = child.pid
    with pytest.raises(Refusal):
        ask(child, no_faces)
    assert (ask(child), child.pid) == ("(1D6) ＞ 4", pid)


def test_a_damaged_package_says_how_to_repair_it(package, tmp_path):
    with pytest.raises(Refusal) as refusal:
        ask(Child(tmp_path, patience=30))
    assert refusal.value.text.key == "bcdice.broken"


@pytest.mark.parametrize("typed", ["1u1000000[2]", "1r1000000[2]>=3"])
def test_a_runaway_explosion_is_refused_after_few_exchanges(child, monkeypatch, typed):
    ask(child)
    sent, send = [], child._process.send
    monkeypatch.setattr(child._process, "send", lambda value: sent.append(send(value)))
    assert child.ask("DiceBot", typed, lambda sides: 9, child.deadline()).fault == "too_many_dice"
    assert len(sent) < 250


def test_a_repeat_on_course_for_too_many_dice_is_stopped_early(child):
    thrown = []
    answer = child.ask("SwordWorld2.5", "x100 GR101", lambda sides: thrown.append(sides) or 1, child.deadline())
    assert answer.fault == "too_many_dice"
    assert len(thrown) < 5_000
    assert child.ask("SwordWorld2.5", "x100 200b6", lambda sides: 1, child.deadline()).text


def test_a_long_explosion_uses_its_faces_in_order(child):
    faces = iter([*range(2, 502), 1, *[7] * 2000])
    answer = child.ask("DiceBot", "1u1000[2]", lambda sides: next(faces), child.deadline())
    assert f"[{','.join(map(str, range(2, 502)))},1]" in answer.text


@pytest.mark.parametrize(
    ("system", "typed"),
    [
        ("EarthDawn4", "999999999E"),
        ("Satasupe", "10R>=999999999"),
        ("ShinobiGami", "999999999KWT"),
        ("SwordWorld2.5", "GR30000"),
        ("SwordWorld2.5", "x100 " + "+".join(["0d6"] * 240)),
    ],
)
def test_a_long_loop_is_stopped_and_the_child_lives_on(playing, patient_child, system, typed):
    say = playing(system)
    pid = patient_child.pid
    assert "too much work for one roll" in say(typed)
    assert "(1D6)" in say("1d6")
    assert patient_child.pid == pid


@pytest.mark.parametrize(
    "typed",
    ["x100 K20+5@9", "K20\n" * 100, "20000d6kh3>=3", "x100 200b6>=4", "15000u6[6]", "1d6" + "+1" * 498],
    ids=lambda typed: typed[:16],
)
def test_the_largest_ordinary_rolls_are_not_too_much_work(playing, chat, typed):
    playing("SwordWorld2.5")
    chat(f"alice: {typed}")
    assert chat.outcome.replies
    assert not chat.outcome.refused


def test_a_message_of_heavy_rolls_is_cut_short(playing):
    replies = playing("SwordWorld2.5")("x30 K20\n" * 50)
    assert replies.count("#30") == 2
    assert "too much work for one message" in replies


@pytest.mark.parametrize(
    ("system", "typed"),
    [("FullFace", "+" * 99 + "!"), ("FullFace", "1" * 99), ("Garactier", "GRH3>=" + "1" * 99 + "?")],
)
def test_patterns_that_would_backtrack_for_years(playing, system, typed):
    assert playing(system)(typed) == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("megabytes", [200, 512, 1024])
def test_under_a_cap_on_address_space(package, megabytes):
    node = int(subprocess.check_output(["node", "--version"])[1:3])
    works = megabytes >= (512 if node <= 22 else 1024)
    words = "＞ 52 ＞ 52 ＞ 失敗" if works else f"caps the bot at {megabytes} MB"
    script = "gm: !system Cthulhu7th\n@dice 5 2\nalice: CC<=50\n"
    program = f"""
import resource
from teban.bridge.cli import main
from teban.plugins.bcdice import default_folder, runtime
runtime(default_folder())[1].patience = 30
resource.setrlimit(resource.RLIMIT_AS, ({megabytes} * 2**20,) * 2)
main(["play", "--json"])
"""
    played = subprocess.check_output([sys.executable, "-c", program], input=script.encode())
    assert words in str([json.loads(line) for line in played.splitlines()])


def test_a_systems_repeat_is_rolled_while_a_question_waits_for_dice(playing, chat):
    say = playing("SwordWorld2.5")
    for line in ("gm: !ruleset laurentia", "gm: !demo", "alice: !claim Aria", "gm: !start", "gm: !next"):
        chat(line)
    say("!attack Orc1 12")
    assert chat("gm: x3 K20")["room"].count("KeyNo.20") == 3
    assert "Too many dice" in chat("gm: 99999d6")["room"]
    assert "Orc1 is hit" in chat("gm: 3")["room"]
