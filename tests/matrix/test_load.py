"""Synapse's default rate limit, and a user who floods."""

import asyncio
import re

import pytest

from support.bot import PROBE, Bot, until
from support.matrix import Player
from support.synapse import Synapse


@pytest.fixture(scope="module")
def synapse(tmp_path_factory):
    with Synapse(tmp_path_factory.mktemp("limited"), rate_limits=True) as server:
        yield server


def lift_limit(synapse, user):
    lifted = {"messages_per_second": 0, "burst_count": 0}
    synapse.administer("POST", f"v1/users/{user.user_id}/override_ratelimit", lifted)


async def test_thirty_rolls_at_once_are_all_answered_and_another_room_is_served(own_bot, synapse, cast):
    host, gm, *players = await cast(*[Player(synapse, f"player{number}") for number in range(7)])
    room, other = await host.open_table(own_bot, *players), await gm.open_table(own_bot)

    async def roll(player):
        for number in range(6):
            await player.say(room, f"2d6 {player.name}roll{number}")

    def answered():
        return re.findall(r"\(2D6\)", host.transcript(own_bot, room))

    await asyncio.gather(*map(roll, players))
    await gm.say(other, "!echo elsewhere")
    await until(lambda: len(answered()) == 30, timeout=45)  # one message each would take 100 s
    await gm.expect(own_bot, "echo elsewhere")
    await until(lambda: not own_bot.waiting())
    assert len(answered()) == 30


async def test_a_flood_starves_neither_its_table_nor_another(tmp_path, synapse, cast, gm, alice):
    bot, flooder = await cast(Bot(tmp_path, synapse, plugins=[PROBE]), Player(synapse, "flooder"))
    room, other = await gm.open_table(bot, flooder), await alice.open_table(bot)
    bot.kill()
    for number in range(4):
        await flooder.say(room, f"!recite 900 flood {number}")
    await gm.say(room, "!echo same table")
    await alice.say(other, "!echo other table")
    await bot.start()
    await gm.expect(bot, "echo same table")
    await alice.expect(bot, "echo other table")
    heard = gm.transcript(bot, room)
    assert "flood 2" not in heard[: heard.index("echo same table")]
    lift_limit(synapse, bot)  # the rest need only arrive
    await gm.expect(bot, "899 flood 3", timeout=60)


async def test_first_secrets_for_a_whole_table_arrive_under_the_limits_on_new_rooms(own_bot, synapse, cast):
    host, *players = await cast(*[Player(synapse, f"player{number}") for number in range(8)])
    room = await host.open_table(own_bot, *players)
    for player in players:
        await player.say(room, f"!murmur for {player.name}")
    for player in players:
        assert (await player.expect(own_bot, "murmur", timeout=90)).body == f"murmur for {player.name}"
    assert "murmur" not in host.transcript(own_bot)


async def test_an_administrator_can_lift_the_limit_as_the_manual_says(own_bot, synapse, gm):
    for user in (own_bot, gm):
        lift_limit(synapse, user)
    room = await gm.open_table(own_bot)
    async with asyncio.timeout(60):  # under the limit these would take 100 s
        for number in range(30):
            await gm.ask(own_bot, room, f"!echo {number}", f"echo {number}")
