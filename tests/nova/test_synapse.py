"""The sample scenario, played for three scenes in an encrypted room on a real Synapse."""

import re
from contextlib import AsyncExitStack

from support.bot import Bot
from support.matrix import Player

CASTS = {"alice": "Rei", "bob": "Jin", "carol": "Mio", "dave": "Gou"}
HANDS = {"Rei": "H10,DA,C2,S7", "Jin": "D4,S9,H3,C8", "Mio": "SA,C5,D6,H2", "Gou": "H9,C10,S4,JK"}

#: Who types what, and words that the room must then be told.
UP_TO_THE_OFFER = """
    alice | !stage                  | Jin (bob): !stage or !backstage?
    bob   | !stage                  | Mio (carol)
    carol | !backstage              | Gou (dave)
    dave  | !stage                  | Rei (alice) is up
    alice | !check drive+Nitro H10  | 1 + Kaze 1 + check 1 + two-step 1 = 4
    alice | !move Canal             | Station → Market → Canal
    alice | !give Jin Medkit C2     | Do you agree
"""
FROM_THE_CONSENT = """
    bob   | !yes                    | Rei hands Medkit to Jin
    alice | !event                  | Wrecked Bike
    gm    | !clear                  | Rei has cleared
    alice | !done                   | Jin (bob) is up
    bob   | !appear Clinic D4 Shortcut | Jin appears at Clinic
    bob   | !attack Gou shooting S9 | !react
    dave  | !react athletics H9     | Gou fends Jin off
    bob   | !done                   | Gou (dave) is up
    dave  | !done                   | Mio (carol) is up
    carol | !research Courier SA    | in private
    carol | !done                   | Scene 2
    alice | !backstage              | Jin (bob)
    bob   | !stage                  | Mio (carol)
    carol | !stage                  | target 10
    dave  | !stage                  | Jin (bob) is up
    bob   | !event                  | Back-room Patient
    gm    | !clear                  | Jin has cleared
    bob   | !done                   | Mio (carol) is up
    carol | !appear Depot C5        | Mio appears at Depot
    carol | !done                   | Gou (dave) is up
    bob   | !hold                   | wait for Jin
    dave  | !check athletics JK=HA  | may cut in
    bob   | !interrupt Tripwire C8  | Gou's check stands
    dave  | !move Depot             | Docks → Depot
    dave  | !take Mio Tracer        | Do you agree
    carol | !no                     | declines
    dave  | !done                   | Rei (alice) is up
    alice | !social Mio rumour S7   | !react
    carol | !done                   | Rei hits Mio
    alice | !done                   | Scene 3
    alice | !stage                  | Jin (bob)
    bob   | !stage                  | Mio (carol)
    carol | !stage                  | Gou (dave)
    dave  | !stage                  | Rei (alice) is up
    alice | !appear Tower DA        | Rei appears at Tower
    alice | !event                  | Boardroom Offer
    alice | !done                   | Jin (bob) is up
    bob   | !dash H3                | 1 + dash 1 = 2
    bob   | !move Tower             | Clinic → Arcade → Tower
    bob   | !done                   | Mio (carol) is up
    carol | !event                  | Locker 404
    gm    | !clear                  | Mio has cleared
    carol | !done                   | Gou (dave) is up
    dave  | !done                   | Scene 4
    gm    | !end                    | Play has ended
"""


async def test_three_scenes_with_private_hands_and_a_restart_in_an_exchange(synapse, tmp_path):
    async with AsyncExitStack() as stack:
        bot = await stack.enter_async_context(Bot(tmp_path, synapse))
        people = {name: await stack.enter_async_context(Player(synapse, name)) for name in ("gm", *CASTS)}
        gm, alice, bob, carol, dave = people.values()
        room = await gm.open_table(bot, alice, bob, carol, dave)

        async def play(script):
            for line in script.strip().splitlines():
                name, text, words = map(str.strip, line.split("|"))
                await people[name].ask(bot, room, text, words)

        await play("gm | !ruleset nova | is on\ngm | !demo | Courier")
        for name, cast in CASTS.items():
            await people[name].ask(bot, room, f"!claim {cast}", f"played by {name}")
        await play("gm | !start | Scene 1")
        for name, cast in CASTS.items():
            dealt = await people[name].expect(bot, f"{cast}'s hand")
            assert dealt.room != room and dealt.body.count(",") == 3
        chat = (await gm.expect(bot, "The RL's hand")).room
        for cast, hand in HANDS.items():
            await gm.ask(bot, chat, f"!set {cast} hand={hand}", f"{cast}: hand")

        await play(UP_TO_THE_OFFER)
        bot.kill()
        await bot.start()
        await play(FROM_THE_CONSENT)

        assert "Photo, Medkit" in (await gm.ask(bot, chat, "!get Jin items", "Photo")).body
        for player, words in [(bob, "blood trail"), (dave, "points to: Clinic, Depot"), (dave, "high above")]:
            await player.expect(bot, words)

    public = gm.transcript(bot, room)
    assert public.count("Rei hands Medkit to Jin") == public.count("Rei discards ♣2") == 1
    assert not re.search("'s hand|Hint|points to|Sniper|Last Flight", public)
    for name, cast in CASTS.items():
        assert set(re.findall(r"(\w+)'s hand", people[name].transcript(bot))) == {cast}
        assert all(heard.encrypted for heard in people[name].heard(bot))
    assert not re.search("points to|high above", alice.transcript(bot) + bob.transcript(bot))
    assert "blood trail" not in carol.transcript(bot) + dave.transcript(bot)
    assert "Traceback" not in bot.log
