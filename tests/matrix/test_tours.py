"""Each ruleset's guided tour, from `!demo` to `!end`, on matrix-js-sdk clients that trust only signed devices.

The tour is rehearsed at a scripted table first. The bot rolls the same dice, and must tell each person the same things.
"""

import asyncio
import html
import random
import re
import sys
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from support.bot import Bot, until
from support.matrix_sdk import SdkPlayer
from support.matrix_sdk import sdk as sdk
from teban.bridge.picture import find_font
from teban.core.messages import local_part
from teban.core.script import ScriptedTable, recipient, statements

LOADED_DICE = """
import sys
from functools import partial
from teban.bridge.cli import main
from teban.core import engine
faces = iter({faces})
engine.Engine = partial(engine.Engine, faces=lambda sides: next(faces))
sys.exit(main())
"""
SPOKEN = re.compile(r"(\w+)( \(dm\))?: (.*)", re.DOTALL)
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(sdk, synapse):
    """Gives the player of a name. Each is started once, since that is slow."""
    players = {}
    async with AsyncExitStack() as stack:

        async def named(name):
            if name not in players:
                players[name] = await stack.enter_async_context(SdkPlayer(sdk, synapse, name))
            return players[name]

        yield named


@pytest.fixture
def bot(synapse, tmp_path):
    """Not yet started."""
    bot = Bot(tmp_path, synapse)
    yield bot
    bot.kill()
    assert "Traceback" not in bot.log


def rehearse(ruleset, language):
    """The people, the faces that were rolled, and each message as (who, in private, text, replies)."""
    chance, faces = random.Random(1), []
    table = ScriptedTable(language=language, faces=lambda sides: chance.randint(1, sides))
    roll = table.engine.faces
    table.engine.faces = lambda sides: faces.append(roll(sides)) or faces[-1]
    tour = list(statements(table.engine.host.rulesets[ruleset].read("tour", ".teban", language).splitlines()))
    names = list(dict.fromkeys(["gm", *(spoken[1] for line in tour if (spoken := SPOKEN.fullmatch(line)))]))
    for name in names:
        table.send(name, "hello")
    steps = []
    for line in [f"gm: !ruleset {ruleset}", "gm: !demo", *tour, "gm: !end"]:
        replies = table.run(line).replies
        if spoken := SPOKEN.fullmatch(line):
            steps.append((spoken[1], bool(spoken[2]), spoken[3], replies))
    return names, faces, steps


def as_sent(reply):
    """Its text, and then the name of each attachment."""
    attached = [part for part in reply.parts if part.file or (part.map and find_font())]
    text = "\n".join(part.text for part in reply.parts if part not in attached)
    return [text] * bool(text) + [part.file.name if part.file else "map.png" for part in attached]


def check_markup(content):
    shown = re.sub(r"<br>|(?:</code></pre>)?<pre><code>|</code></pre>", "\n", content["formatted_body"])
    assert "<" not in shown
    assert html.unescape(shown).strip("\n") == content["body"].strip("\n")


@pytest.mark.parametrize(
    ("ruleset", "language"), [("laurentia", "en"), ("nova", "ja"), ("grail", "en"), ("initiative", "ja")]
)
async def test_a_tour_reads_the_same_as_in_the_terminal(ruleset, language, bot, client):
    names, faces, steps = rehearse(ruleset, language)
    bot.settings["language"] = language
    bot.configure()
    bot.program = [sys.executable, "-c", LOADED_DICE.format(faces=faces)]
    _, gm, *others = await asyncio.gather(bot.start(), *map(client, names))
    players = dict(zip(names, [gm, *others], strict=True))
    room = await gm.create_room(*others, name="room")
    with bot.frozen():
        await gm.invite(room, bot)
        await asyncio.gather(*[player.look_up(bot) for player in players.values()])
    hellos = {(await player.expect(bot, "!", room)).id for player in players.values()}
    statuses = {reply.text for *_, replies in steps for reply in replies if reply.kind == "status"}
    due = {(name, private): [] for name in names for private in (False, True)}

    def told(name, private):
        heard = [one for one in players[name].heard(bot) if (one.room != room) == private and one.id not in hellos]
        return [one for one in heard if "m.new_content" not in one.content and (private or one.body not in statuses)]

    def all_arrived():
        return all(len(told(*place)) >= len(bodies) for place, bodies in due.items())

    for name, private, text, replies in steps:
        player, place = players[name], room
        if private:  # in the chat that the bot opened, or else in a new one of the player's
            place = told(name, True)[0].room if due[name, True] else await player.create_room(bot, direct=True)
        await player.say(place, text)
        said = [reply for reply in replies if reply.kind == "game"]
        for reply in said:
            for reader in [recipient(reply)] if reply.private else names:
                due[reader, reply.private] += as_sent(reply)
        await until(all_arrived, explain=lambda: f"after {text!r}\n{bot.log}")  # noqa: B023
        for place, bodies in due.items():
            assert [one.body for one in told(*place)] == bodies, (text, place)
        for reply in said:
            first = told(recipient(reply) if reply.private else "gm", reply.private)[-len(as_sent(reply))].content
            called = sorted({players[local_part(user)].user_id for user in reply.mentions})
            assert first["m.mentions"].get("user_ids", []) == called
            assert (first["msgtype"] == "m.text") == bool(called)

    await until(lambda: not bot.waiting())
    for player in players.values():
        for heard in player.heard(bot):
            assert heard.encrypted and player.shields[heard.id] == 0
            if heard.content["msgtype"] == "m.image":
                assert (await player.download(heard)).startswith(b"\x89PNG")
            elif heard.content["msgtype"] != "m.file":
                check_markup(heard.content.get("m.new_content", heard.content))


async def test_the_first_secret_from_a_table_that_is_not_encrypted_can_be_read(bot, client):
    _, gm = await asyncio.gather(bot.start(), client("gm"))
    room = await gm.create_room(bot, encrypted=False)
    await gm.say(room, "S2d6 first")
    assert (await gm.expect(bot, "(2D6)")).encrypted
