"""Kills, a full disk and a locked database, on a real server."""

import asyncio
import random
import re
import sqlite3
import sys
from contextlib import closing, contextmanager

import pytest

from support.bot import until
from support.needs import require


async def test_nothing_answered_is_lost_to_a_kill(stage, inspircd):
    (gm,) = await stage.users(inspircd, "gm")
    bot = await stage.bot(inspircd, lines_per_second=20.0)
    await gm.ask("!ruleset laurentia", "is now a GM")
    await gm.ask("!join Aria hp=1000", "Aria")
    chance = random.Random(9)
    for _ in range(8):
        await gm.ask("!gm take", "gm")
        await gm.ask("!set Aria hp+=1", "→")
        for _ in range(10):
            gm.say("!set Aria hp+=1")
        await asyncio.sleep(chance.uniform(0, 0.1))
        bot.kill()
        await gm.do("PING :killed", "PONG")
        await bot.start()
        await bot.logs("joined")
    await gm.ask("!gm take", "gm")
    await until(lambda: not bot.waiting())
    hp = int(re.search(r"\d{4}", await gm.ask("!get Aria hp", r"^\D*\d{4}$", private=True))[0])
    # A line that was on its way at the kill is sent again, so an answer may come twice. Its command ran once.
    answers = dict.fromkeys(re.findall(r"(\d{4}) → (\d{4})", " ".join(gm.texts())))
    assert hp > 1000
    assert list(answers) == [(str(before), str(before + 1)) for before in range(1000, hp)]


async def test_a_channel_is_told_once_that_its_game_has_gone_back_to_a_backup(stage, inspircd):
    (gm,) = await stage.users(inspircd, "gm")
    bot = await stage.bot(inspircd)
    await gm.ask("!ruleset laurentia", "is now a GM")
    await gm.ask("!join Aria hp=17", "Aria")
    bot.back_up()
    await gm.ask("!set Aria hp=5", "→")
    await bot.restore()
    await gm.until(lambda: "restored from a backup" in "".join(gm.texts()))
    assert await bot.stop() == 0
    await bot.start()
    await bot.logs("joined")
    await gm.ask("!status Aria", "17")
    assert "".join(gm.texts()).count("restored from a backup") == 1


async def test_an_answer_that_crosses_the_gms_next_does_not_land_on_the_next_question(stage, inspircd):
    gm, alice = await stage.users(inspircd, "gm", "alice")
    bot = await stage.bot(inspircd)
    await gm.ask("!ruleset laurentia", "is now a GM")
    await alice.ask("!join Aria hp=9", "Aria")
    await alice.ask("!join Bow hp=9", "Bow")
    await gm.ask("!start", "Round 1")
    await alice.ask("!attack Bow 99", "Defend")
    with bot.frozen():
        gm.say("!next")
        await gm.do("PING :typed", "PONG")
        alice.say("8")
        await alice.do("PING :typed", "PONG")
    await alice.until(lambda: "already closed" in "".join(alice.texts()))


@contextmanager
def locked(bot):
    with closing(sqlite3.connect(bot.data / "teban.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(bot):
    """No file may grow past a size that the log is far below, and the database far above."""
    require(sys.platform == "linux", "only Linux can limit a running process's files")
    import resource

    soft, hard = resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (4096, hard))
    yield
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (soft, hard))


@pytest.mark.parametrize("fault", [locked, full])
async def test_while_nothing_can_be_written_the_bot_stays_connected_and_then_answers_in_order(stage, inspircd, fault):
    (gm,) = await stage.users(inspircd, "gm")
    bot = await stage.bot(inspircd)
    await gm.ask("!ruleset laurentia", "is now a GM")
    await until(lambda: not bot.waiting())
    with fault(bot):
        gm.say("!npc Orc")
        await bot.logs("waiting until it can be written")
        await gm.rename("gm2")
        gm.say("!npc Troll")
        await gm.do("PING :typed", "PONG")
        assert "Orc" not in "".join(gm.texts())
    await gm.until(lambda: "Troll" in "".join(gm.texts()))
    assert re.findall(r"Now at the table: (\w+)", " ".join(gm.texts())) == ["Orc", "Troll"]
    assert bot.log.count("connected to") == 1
