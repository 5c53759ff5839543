"""The sample, played for a day and a night on a real homeserver, with the bot killed in the middle of a flight."""

from contextlib import AsyncExitStack

from support.bot import Bot, until
from support.matrix import Player
from support.synapse import synapse as synapse

NPCS = ("Moth", "Osric", "Falconer", "Yuna", "Colossus", "Dario", "Courier", "Hale")


async def test_a_day_and_a_night_in_encrypted_direct_chats(synapse, tmp_path):
    async with AsyncExitStack() as stack:
        bot = await stack.enter_async_context(Bot(tmp_path / "bot", synapse))
        people = [await stack.enter_async_context(Player(synapse, name)) for name in ("gm", "alice", "bob", "carol")]
        gm, alice, bob, carol = people
        room = await gm.open_table(bot, alice, bob, carol)
        for command, words in [("!ruleset grail", "is on"), ("!demo", "Saltbell"), ("!option check {base}", "now")]:
            await gm.ask(bot, room, command, words)
        chats = {person: await person.create_room(bot, direct=True) for person in people}

        async def play(*lines):
            for person, text, words in lines:
                await person.ask(bot, chats[person], text, words)

        await play(
            (alice, "!claim Keeper\n!claim Mira", "Mira is played by"),
            (bob, "!claim Ferryman\n!claim Tomo", "Tomo is played by"),
            (carol, "!claim Scribe\n!claim Ines", "Ines is played by"),
            (gm, "!place School population=80\n!set Mira agility=4", "agility"),
            (gm, "!start", "Step 1"),
            (gm, "!next", "Step 2"),
            (gm, "!next", "Step 4"),
            (carol, "!as Scribe fortify\n!as Ines sleep", "Order for Ines"),
            (bob, "!done", "waiting for 1 player"),
            (alice, "!as Mira sleep\n!as Keeper search Temple", "Found at Temple: Moth, Osric"),
            (alice, "!track Red", "through turn 2"),
            (gm, "!as Colossus move Market\n!next", "Step 7"),
            (gm, "!next", "night table"),
            (gm, "!next\n!next", "Step 4"),
        )
        await carol.expect(bot, "Scribe completes a territory at Library", chats[carol])
        await play(
            (alice, "!as Keeper move School\n!as Mira move School", "Order for Mira"),
            (bob, "!as Ferryman sleep\n!as Tomo sleep", "Order for Tomo"),
            # carol is away.
            (gm, "!next", "A fight at School"),
            (alice, "!as Keeper attack Ferryman class=army", "attacks Ferryman"),
            (bob, "!defend", "hit by 1"),
            (gm, "!yes\n!next", "Combat turn 2"),
            (bob, "!flee", "tries to flee"),
            (alice, "!block", "4.5 against 4.5"),
            (bob, "!swap Ferryman Tomo", "swap their rolls"),
        )

        await until(lambda: not bot.waiting())
        bot.kill()
        await bob.say(chats[bob], "!exclude Ferryman")
        await bot.start()
        await alice.expect(bot, "6 against 4.5, an escape", chats[alice])

        await play(
            (alice, "!done", "Escaped: Tomo"),
            (gm, "!next\n!next", "Loss 6, leaving 74"),
            (gm, "!next", "Step 7"),
            (alice, "!return", "Keeper returns to Harbor"),
            (gm, "!news\n!next\n!next", "Report for turn 3"),
        )
        await bob.expect(bot, "Ferryman was disturbed", chats[bob])
        await carol.expect(bot, "Report for turn 3", chats[carol])
        await carol.expect(bot, "School has lost 6 people", room)

        assert bob.transcript(bot).count("Ferryman is excluded") == 1
        assert "Tomo: driven from base" in bob.transcript(bot)
        assert "driven" not in alice.transcript(bot)
        in_the_room = carol.transcript(bot, room).partition("Play begins")[2]
        for secret in (*NPCS, "Keeper", "Ferryman", "Tomo", "A fight"):
            assert secret not in in_the_room + carol.transcript(bot, chats[carol])
        assert not any(name in bob.transcript(bot) for name in NPCS)
        assert all(message.encrypted for person in people for message in person.heard(bot))
        assert "Traceback" not in bot.log
