"""A whole Laurentia fight with real dice in an encrypted room."""

import re

from support.bot import until

ORCS = {"Orc1": 12, "Orc2": 12}


async def fight(bot, room, gm, alice):
    """Type whatever each reply asks for until the orcs are down, and return the damage that they took."""
    taken = dict.fromkeys(ORCS, 0)
    typist, reply = gm, await gm.ask(bot, room, "!start", "▶")
    while "No enemy is left" not in reply.body:
        prompt = reply.body.rpartition("▶")[2]
        called = alice if "(alice)" in prompt else gm
        if called is alice and typist is gm:
            assert (reply.content["msgtype"], reply.content["m.mentions"]) == ("m.text", {"user_ids": [alice.user_id]})
        standing = [orc for orc in ORCS if taken[orc] < ORCS[orc]]
        if "is up" in prompt and "major" in prompt:
            command = f"!attack {standing[0]} 2d6+5" if called is alice else "!attack Bram 2d6-3"
        elif "Defend" in prompt:
            command = "2d6"
        elif "How much damage" in prompt:
            command = "1d6+4" if called is alice else "1"
        else:
            command = "!yes" if "Are they down" in prompt else "!done"
        await until_heard(called, reply)
        typist, reply = called, await called.ask(bot, room, command, "▶")
        if command == "1d6+4":
            taken[standing[0]] += int(re.search(r"damage: .* ＞ (\d+)", reply.body)[1])
    await gm.ask(bot, room, "!end", "Play has ended")
    return taken


async def until_heard(player, message):
    await until(lambda: any(heard.id == message.id for heard in player.messages))


async def test_a_whole_fight(bot, gm, alice):
    room = await gm.create_room(bot, alice)
    await gm.expect(bot, "!help", room)
    await gm.ask(bot, room, "!ruleset laurentia", "Laurentia is on")
    await gm.ask(bot, room, "!demo", "!claim")
    await alice.ask(bot, room, "!claim Aria\n!claim Bram\n!claim Cora", "Cora is played by alice")
    await alice.ask(bot, room, "!atack Orc1", "!attack")
    taken = await fight(bot, room, gm, alice)
    chat = await gm.create_room(bot, direct=True)
    for orc, hp in ORCS.items():
        await gm.ask(bot, chat, f"!get {orc} hp", str(hp - taken[orc]))
        assert re.search(rf"{orc}: hp \d+ → {hp - taken[orc]}\b", gm.transcript(bot))
    assert "Round 2" in alice.transcript(bot, room)
    assert "Archer" in gm.transcript(bot)
    assert "Archer" not in alice.transcript(bot) and "hp 12" not in alice.transcript(bot)
    assert all(heard.encrypted for player in (gm, alice) for heard in player.heard(bot))
