"""Going back to a backup that was made while the bot ran."""

import sqlite3
from contextlib import closing

from support.bot import until
from support.matrix_sdk import SdkPlayer
from support.matrix_sdk import sdk as sdk

RESTORED = "restored from a backup"


async def test_what_was_answered_elsewhere_does_not_run_again_and_play_in_private_is_told_too(own_bot, gm, alice):
    room, other = await gm.open_table(own_bot), await alice.open_table(own_bot)
    await gm.ask(own_bot, room, "!ruleset laurentia\n!join Aria hp=17")
    await until(lambda: not own_bot.waiting())
    own_bot.back_up()
    await gm.say(room, "!murmur once")
    chat = (await gm.expect(own_bot, "murmur once")).room
    await own_bot.restore()
    await gm.expect(own_bot, RESTORED, chat)
    await gm.ask(own_bot, room, "!murmur after\n!echo done", "echo done")
    await gm.expect(own_bot, "murmur after")
    assert gm.transcript(own_bot).count("murmur once") == 1
    await alice.echoes(own_bot, other)
    assert RESTORED not in alice.transcript(own_bot)


async def test_work_that_the_backup_caught_half_done_is_not_done_twice(own_bot, gm):
    room = await gm.open_table(own_bot, encrypted=False)
    await until(lambda: not own_bot.waiting())
    with closing(sqlite3.connect(own_bot.data / "teban.db", timeout=30, isolation_level=None)) as database:
        # Each trigger stalls the bot as a lock would, since it calls a function that does not exist.
        database.execute("CREATE TRIGGER unsent BEFORE UPDATE ON outbox BEGIN SELECT stall(); END")
        await gm.say(room, "!echo unsent")
        await until(own_bot.waiting)
        database.execute("CREATE TRIGGER unrun BEFORE INSERT ON seen BEGIN SELECT stall(); END")
        await gm.say(room, "!echo unrun")
        await until(lambda: own_bot.query("SELECT 1 FROM notes WHERE value LIKE '%echo unrun%'"))
        own_bot.back_up()
    for folder in (own_bot.data, own_bot.copy):
        with closing(sqlite3.connect(folder / "teban.db", timeout=30)) as database:
            database.executescript("DROP TRIGGER unsent; DROP TRIGGER unrun")
    await gm.expect(own_bot, "echo unrun")
    await own_bot.restore()
    assert await gm.echoes(own_bot, room) == ["unsent", "unrun"]


async def test_a_key_that_came_after_the_backup_is_asked_for_again(own_bot, sdk, synapse, cast):
    gm = await cast(SdkPlayer(sdk, synapse, "gm"))
    room = await gm.create_room(own_bot)
    own_bot.back_up()
    await gm.ask(own_bot, room, "!echo before", "echo before")
    await gm.ask(own_bot, room, "!echo again", "echo again")  # by now the homeserver has dropped its copy of the key
    own_bot.kill()
    await gm.say(room, "!echo while down")
    await own_bot.restore()
    await gm.expect(own_bot, "echo while down")
    await gm.ask(own_bot, room, "!echo after", "echo after")
