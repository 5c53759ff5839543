"""Two games that differ only in a secret must read the same to everyone who may not know it."""

import re
from random import Random

import pytest

from teban.core.testing import TestTable

SETUP = """
    gm: !ruleset nova
    gm: !map A-B-C-D-E
    p: !join P reason=7 style=kaze at=A items=Key team=Red
    q: !join Q reason=7 at=B items=Photo team=Blue
    r: !join R reason=7 at=C team=Blue
    gm: !npc Thug at=B
    gm (dm): !place B event=Crash group=Courier hint=North
    gm (dm): !set R hand=H2,H3,H4,H5
"""
SECRETS = {
    "hand": ["gm (dm): !set R hand=HA,CA,DA,JK"],
    "items": ["gm (dm): !set R items=Chip,Gun"],
    "event": ["gm (dm): !place E event=Vault group=Heist hint=South"],
    "guest": [
        "gm (dm): !npc Sniper hidden=yes at=B ar=5",
        *[f"gm (dm): !skill Sniper {timing} timing={timing}" for timing in ("setup", "interrupt", "miracle")],
    ],
    "listed guest": ["gm (dm): !npc Sniper hidden=yes at=B"],
}
#: Nothing here earns the secret: R plays no card and agrees to nothing, and nobody reaches 20 or looks round at E.
LINES = [
    *["stage", "stage", "backstage", "done", "done", "done", "no", "undo", "hold", "order", "cancel"],
    *["move 1", "move B", "move D", "move Sniper", "minor Aim", "appear D S2", "dash S3", "check athletics S4"],
    *["attack R gun S2 range=4", "attack Sniper gun S2", "attack scene gun S3", "social Snipr rumour S4"],
    *["research S2", "research Heist S3", "research Hiest S4", "take R Chip", "take Sniper Gun", "give Key to Sniper"],
    *["interrupt Jam S2", "support Sniper 1", "miracle Exodus", "as Sniper done", "get R hand", "get E event"],
    *["status", "status R", "status Sniper", "map", "place E", "now", "log"],
]
OF_OTHERS = ["stage", "done", "done", "no", "status"]


def as_p_reads(secret, seed):
    table, random, read = TestTable(seed=seed), Random(seed), []
    order = f"gm (dm): !order {'Sniper ' * (secret == 'listed guest')}P Q R"
    table.play("\n".join([SETUP, *SECRETS.get(secret, []), order, "gm (dm): !set P hand=S2,S3,S4", "gm: !start"]))
    for _ in range(300):
        speaker = random.choice(["p", "p", "p (dm)", "p (dm)", "q", "r", "gm"])
        line = f"{speaker}: !{random.choice(LINES if speaker[0] == 'p' else OF_OTHERS)}"
        if len(table.peek().actors[0].hand) != 3:
            table.play("gm (dm): !set P hand=S2,S3,S4")
        heard = table(line)
        # The cards that P draws are chance.
        read.append((line, heard.refused, heard.room, re.sub(r"[♠♣♥♦]\w+|JK", "card", heard.to("p"))))
    return read


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("secret", SECRETS)
def test_a_rival_reads_the_same_whatever_the_secret(secret, seed):
    for plain, twin in zip(as_p_reads(None, seed), as_p_reads(secret, seed), strict=True):
        assert twin == plain


#: For each, how the hidden guest is set up.
GUESTS = {
    "on the RL's hand": [],
    "listed": ["order Sniper P Q R"],
    "listed with a hand": ["order P Sniper Q R", "set Sniper hand=C5,C6"],
    "in P's team": ["set Sniper team=Red", "set Sniper reason=20 passion=20 life=20 mundane=20"],
}
SECRET_ACTS = [
    *["as Sniper check stealth {card}", "as Sniper check athletics {card}", "as Sniper dash {card}"],
    *["as Sniper control {card}", "as Sniper appear D {card}", "as Sniper use Cloak {card}", "as Sniper move 1"],
    *["as Sniper research {card}", "as Sniper minor Aim", "as Sniper miracle Vanish", "as Sniper stage"],
    *["as Sniper attack Spotter gun {card} range=4", "as Sniper social Spotter rumour {card}"],
    *[
        "as Sniper take Spotter Scope",
        "as Sniper attack Spotter gun {card} range=4\n!no",
        "as Sniper take Spotter Scope\n!yes",
        "as Sniper support Spotter 2",
        "set Spotter hand=S2,D5,D6",
        "set R hand=S3,S4,D7,D8",
    ],
    *["npc Decoy hidden=yes hand=H7,H8", "remove Decoy"],
]
WATCHING = [
    *["done"] * 4,
    "stage",
    "undo",
    "undo",
    "status",
    "status",
    "log",
    "now",
    "map",
    "check gun S2",
    "research S3 +20",
]


def as_p_watches(guest, seed):
    """The RL is as busy in both games, since `!undo` shows whose the latest command was."""
    table, random, read, accepted = TestTable(seed=seed), Random(seed), [], 0
    table.play(f"{SETUP}\ngm (dm): !place E event=Vault group=Heist\ngm (dm): !order P Q R")
    if guest:
        controls = " ".join(f"{ability}_control=9" for ability in ("reason", "passion", "life", "mundane"))
        hidden = [f"npc Sniper hidden=yes at=B {controls}", "npc Spotter hidden=yes at=B items=Scope", *GUESTS[guest]]
        table.play("\n".join(f"gm (dm): !{line}" for line in hidden))
    table.play("gm (dm): !set P hand=S2,S3,S4,S5\ngm: !start")
    for step in range(250):
        secret_act, chance = random.choice(SECRET_ACTS), random.random()
        heard = []
        if chance < 0.4:
            if guest:
                t = table.peek()
                hand = t.view_of("gm").find("Sniper").hand or t.state.gm_hand
                heard.append(table(f"gm (dm): !{secret_act.format(card=hand[0].replace('JK', 'JK=SA'))}"))
                accepted += not heard[0].refused
            heard.append(table(f"gm (dm): !place A flag={step}"))
        elif chance < 0.45:
            table.play("gm (dm): !hand D2,D3\ngm (dm): !set P hand=S2,S3,S4,S5")
        else:
            speaker = random.choice(["p", "p", "p (dm)", "q", "r"])
            heard.append(table(f"{speaker}: !{random.choice(WATCHING if speaker[0] == 'p' else OF_OTHERS)}"))
        words = ["".join(each.room for each in heard), "".join(each.to("p") for each in heard)]
        read.append([re.sub(r"[♠♣♥♦]\w+|JK", "card", text) for text in words])
    assert accepted > 20 or not guest
    return read


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("guest", GUESTS)
def test_nothing_that_a_hidden_guest_does_in_private_shows(guest, seed):
    for plain, twin in zip(as_p_watches(None, seed), as_p_watches(guest, seed), strict=True):
        assert twin == plain
