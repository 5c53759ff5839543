"""Hidden numbers and hidden combatants, in replies, the pinned status, reminders and the log."""

import re
from random import Random

import pytest

from teban.core.messages import local_part
from teban.core.testing import TestTable

PARTY = "gm: !ruleset initiative\na: !join A init=20 hp=9\nb: !join B init=10 hp=9\n"


def replay(table, reader):
    replies = table.play(f"{reader}: !log export").outcome.replies
    return next(part.file.data.decode() for reply in replies for part in reply.parts if part.file)


@pytest.mark.parametrize("add", ["gm (dm): !npc Ogre hp=37", "gm: !npc Ogre hp=37", "gm: !i add 0 Ogre -p 1 -hp 37 -h"])
@pytest.mark.parametrize(
    "hit", ["gm: !set Ogre hp-=5", "gm (dm): !set Ogre hp=32", "gm: !i hp Ogre -5", "a: !i hp Ogre -5"]
)
def test_hidden_hp_that_takes_damage_and_is_undone_is_in_no_players_log(table, add, hit):
    lines = [*PARTY.splitlines(), add, "gm: !start", hit, "a: !i hp Ogre", "a: !i list private", "gm: !undo"]
    heard = [table.play(line) for line in [*lines, "gm: !i list", "a: !log", "a (dm): !log", "b (dm): !log"]]
    told = [each.to(name) for each in heard for name in ("room", "a", "b")]
    assert not re.search("37|32", "\n".join([*told, *[replay(table, who) for who in ("a", "a (dm)", "gm")]]))
    assert "hp 37 → 32" in replay(table, "gm (dm)")


def test_players_get_bands_for_an_npc(fight):
    fight.play("gm (dm): !npc Ogre hp=40")
    bands = [fight.play(f"gm (dm): !set Ogre hp={hp}\na: !get Ogre hp").room for hp in (40, 21, 20, 0)]
    assert bands == ["unhurt", "hurt", "badly hurt", "critical"]


def test_a_modifier_typed_in_private_stays_there(fight):
    heard = fight.play("@dice 4\ngm (dm): !i add 7 Ogre")
    assert (heard.room.splitlines()[0], "4[4]+7" in heard.to("gm")) == ("Ogre joins the order at 11.", True)


@pytest.mark.parametrize("seed", range(12))
def test_players_cannot_tell_a_table_with_a_hidden_npc_from_one_without(seed):
    random = Random(seed)
    lines = ["gm: !next", "gm: !i next", "a: !delay", "a: !act", "b: !delay", "b: !i next", "a: !i list", "b: !now"]
    lines += ["a: !i hp Spy -1", "a: !i hp sp", "a: !i status Pack", "a: !delay Spy", "b: !effect A Marked until=Spy"]
    lines += ["gm: !i add 0 Orc# -p 7 -group Pack", "gm: !i prev", "gm: !i move 15", "gm: !i list", "a: !deadline"]
    lines += ["@wait 50m", "@wait 20m", "a (dm): !log", "a: !log export", "b: !i effect A Held -dur 1"]
    script = ["gm: !pin", "gm: !option deadline 1h", "gm: !start", *random.choices(lines, k=60)]
    spy = f"gm (dm): !npc Spy hidden=yes hp=5 init={random.choice([25, 15, 7, 1])} group=Pack"

    def seen(*secrets):
        table = TestTable()
        table.play(PARTY + "\n".join(secrets))
        replies = [(line, reply) for line in script for reply in table(line).outcome.replies]
        public = [(line, reply) for line, reply in replies if local_part(reply.to) != "gm"]
        return [
            (line, r.to, r.kind, r.mentions, r.text, [p.file and p.file.data for p in r.parts]) for line, r in public
        ]

    assert seen(spy) == seen()


def test_the_gms_map_marks_who_is_hidden(table):
    table.play("gm: !ruleset initiative\ngm: !map 4x4\ngm: !npc Orc at=A1\ngm (dm): !npc Spy at=B2 hidden=yes")

    def tokens(asker):
        (view,) = [part.map for reply in table(f"{asker}: !map").outcome.replies for part in reply.parts if part.map]
        return {token.name: token.hidden for token in view.tokens}

    assert tokens("gm (dm)") == {"Orc": False, "Spy": True}
    assert tokens("gm") == {"Orc": False}


def test_dice_for_a_hidden_npcs_effect_do_not_stop_a_players_undo(fight):
    fight.play("gm (dm): !npc Ghost hidden=yes init=17 hp=30\ngm (dm): !effect Ghost Burn start=Ghost hp=-1d4")
    assert "Ghost: hp 30 → " in fight.play("a: !done").to("gm")
    fight.play("a: !undo\ngm: !effect B Burn start=B hp=-1d4\na: !done")
    assert fight("a: !undo").refused
