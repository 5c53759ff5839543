"""A player on another homeserver, and outages on either side."""

import asyncio

import pytest

from support.bot import PROBE, Bot, until
from support.matrix import Player
from support.synapse import federated_pair


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    home, far = federated_pair(tmp_path_factory.mktemp("federation"))
    with home, far:
        yield home, far


@pytest.fixture(scope="module")
def synapse(servers):
    return servers[0]


@pytest.fixture
def far(servers):
    return servers[1]


@pytest.fixture
async def bot(synapse, tmp_path, cast):
    bot = await cast(Bot(tmp_path, synapse, plugins=[PROBE], matrix={"invited_by": ["@*:127.0.0.1:*"]}))
    yield bot
    assert "Traceback" not in bot.log


@pytest.fixture
async def alice(far, cast):
    return await cast(Player(far, "alice"))


async def admit(host, room, guest):
    """One at a time, since a server that is joining a room may not hear of another join at the same moment."""
    await host.client.room_invite(room, guest.user_id)
    await host.gathered(room, guest)


async def test_a_remote_player_invites_it_and_gets_secrets_sent_before_they_accept_the_chat(bot, alice):
    room = await alice.create_room(bot)
    alice.accepts_invitations = False
    await alice.say(room, "!murmur one")
    (chat,) = await until(lambda: set(alice.client.invited_rooms))
    await alice.ask(bot, room, "!recite 900 more than her share", "899")
    assert (await alice.ask(bot, room, "!murmur two\n!r 1d1", "1D1")).encrypted
    await alice.client.join(chat)
    assert (await alice.expect(bot, "murmur two", chat)).encrypted
    assert alice.transcript(bot, chat) == "murmur one\nmurmur two"
    await alice.ask(bot, chat, "!echo private", "echo private")


async def test_an_invitation_that_cannot_be_taken_up_at_once_is_tried_again(bot, alice, synapse):
    with bot.frozen():
        room = (await alice.client.room_create(invite=[bot.user_id])).room_id
        synapse.administer("PUT", f"v1/rooms/{room}/block", {"block": True})
    await bot.logs("cannot enter")
    synapse.administer("PUT", f"v1/rooms/{room}/block", {"block": False})
    await alice.expect(bot, "!help", room)


async def test_a_declined_chat_is_reported_and_not_offered_again(bot, gm, alice, synapse):
    room = await gm.open_table(bot)
    await admit(gm, room, alice)
    await gm.ask(bot, room, "!gm")
    alice.accepts_invitations = False
    await alice.say(room, "!murmur swordfish")
    (chat,) = await until(lambda: set(alice.client.invited_rooms))
    await alice.client.room_leave(chat)
    await gm.expect(bot, "did not reach alice")
    await until(lambda: not bot.waiting())
    assert not alice.api("GET", "sync").get("rooms", {}).get("invite")
    assert "swordfish" not in gm.transcript(bot) + bot.log


async def test_what_it_says_while_their_server_is_away_can_be_read_afterwards(bot, gm, alice, synapse, far, cast):
    room, bob = await gm.open_table(bot), await cast(Player(far, "bob"))
    await admit(gm, room, alice)
    await admit(gm, room, bob)  # he says nothing, so the bot has no way yet to send him a key
    with bot.frozen():
        await alice.say(room, "!murmur secret")
        await gm.expect(alice, "!murmur")
        far.stop()
    await gm.ask(bot, room, "!echo away", "echo away")
    await bot.stop()
    await asyncio.gather(bot.start(), asyncio.to_thread(far.start))
    await alice.ask(bot, room, "!echo back", "echo back")
    await bob.expect(bot, "echo away")
    await alice.expect(bot, "murmur secret", timeout=60)
    assert len(synapse.request("GET", "v3/joined_rooms", token=bot.other_login(synapse))["joined_rooms"]) == 2
    await until(lambda: not bot.query("SELECT 1 FROM notes WHERE scope = 'matrix.late_keys'"))


async def test_commands_that_their_server_could_not_pass_on_run_once_and_in_order(bot, alice, synapse, far):
    room = await alice.create_room(bot)
    await alice.ask(bot, room, "!echo before", "echo before")
    await alice.say(room, "!attack Orc1")  # it means nothing yet, and must not be met again once it would
    await alice.ask(bot, room, "!ruleset laurentia\n!demo", "!claim")
    synapse.stop()
    typed = [str(number) for number in range(25)]  # on its return it sends the last, and is asked for ten more
    for text in typed:
        await alice.say(room, f"!echo {text}")
    far.stop()
    for server in (synapse, far):
        await asyncio.to_thread(server.start)
    assert await alice.echoes(bot, room) == ["before", *typed]
    assert "!attack" not in alice.transcript(bot)
