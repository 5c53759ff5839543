"""Two games that differ only in what alice may not know must read the same to her, and to the room."""

import re
from random import Random

import pytest

from support.grail import War
from teban.plugins.grail.field import Exchange, Fight

TOWN = ("Harbor", "Bridge", "Temple", "School", "Park")
WILDS = ("Marsh", "Cave")
CAST = r"""
gm: !map Harbor-Bridge-Temple-School Bridge-Park Marsh-Cave
gm: !option check 2D6+{base}
gm: !place Bridge population=80
gm: !place Marsh population=80
alice: !join Saber faction=Blue at=Harbor agility=5 mana=4 clairvoyance=1 ranged=1 concealment=2 hp=30
alice: !join Mira faction=Blue role=master at=Harbor agility=2 familiar=1 hp=10
bob: !join Lancer faction=Green at=Marsh concealment=900 familiar=1 hp=30
gm: !npc Knight faction=Iron at=Bridge agility=4 hp=20
"""
TABLE = r"""
gm (room): !import Sun\n1D2\n1:fog\n2:rain
gm: !option day Sun
"""
UNSEEN = ("Ghost", "Wraith", "Grey", "Ash", "Gho", "Lancer", "Green", "Ghost#1")
LOOKS = ["!now", "!map", "!status", "!log 200", "!help", "!place Marsh", "!status Saber", "!tables", "!option"]
PRYING = [
    *[f"!{command} {name}" for name in UNSEEN for command in ("status", "claim", "as", "remove", "hold")],
    *[f"!get {name} at" for name in UNSEEN],
    *[f"!as Saber {order} {name}" for name in UNSEEN for order in ("track", "parley", "snipe", "ambush", "attack")],
    *[f"!whisper {name} hello" for name in UNSEEN],
    *[f"!as {name} sleep" for name in UNSEEN],
    *[f"!boost 1 {name}" for name in UNSEEN],
    "!undo",
]
DEEDS = [
    *[f"!as {me} {order}" for me in ("Saber", "Mira") for order in ("sleep", "craft", "fortify", "cast", "shake")],
    *[f"!as {me} {order} {area}" for me in ("Saber", "Mira") for order in ("search", "move") for area in TOWN],
    *[f"!as Saber {order}" for order in ("move Bridge", "ambush Iron", "ambush", "snipe Knight", "attack Knight")] * 3,
    *["!track Iron", "!as Mira track Iron", "!as Mira parley Iron", "!locate Iron", "!hide off", "!hide on"],
    *["!done", "!flee", "!block", "!defend", "!clear", "!boost 2", "!exclude Mira", "!return", "!stay", "!yes"] * 2,
    *["!twist +1", "!alert", "!idle"],
]
GM_DEEDS = ["!next"] * 14 + [f"!as Knight {order}" for order in ("move Blue", "attack Saber", "flee", "block")]


class Game(War):
    """Every die of one line shows the same face, so that secret rolls cannot shift the open ones."""

    def __init__(self, tables, secrets):
        super().__init__(TABLE * tables, cast=CAST, start=False)
        self.face, self.secrets = 1, Random(secrets)
        self.table._unscripted = lambda sides: (self.face - 1) % sides + 1
        self.ghosts = self.secrets.sample([("Ghost", "Grey"), ("Wraith", "Ash")], self.secrets.randint(0, 2))

    def haunt(self, areas, hostile):
        for name, faction in self.ghosts:
            numbers = f"mana={self.secrets.randint(0, 2000)} concealment=900 clairvoyance=1 ranged=1 hp=9"
            self.play(f"gm: !npc {name} faction={faction} at={self.secrets.choice(areas)} {numbers}")
            for other in ["Blue", "Iron"] + ["Green"] * (not hostile):
                self.play(f"gm: !neutral {faction} {other}")
        if len(self.ghosts) == 2 and not hostile:
            self.play("gm: !neutral Grey Ash")
        self.play("gm: !start")

    def answer(self, line):
        heard = self(line)
        return line, heard.refused, heard.room, heard.to("alice"), heard.mentions - {"gm", "bob"}


def open_script(random, length, looks):
    for _ in range(length):
        kind, where = random.random(), random.choice(["", "", "", " (room)"])
        if kind < 0.3:
            line = f"gm: {random.choice(GM_DEEDS)}"
        elif kind < 0.7:
            line = f"alice{where}: {random.choice(DEEDS)}"
        else:
            line = f"alice{where}: {random.choice(random.choice([looks, PRYING]))}"
        yield random.randint(1, 6), line


def quiet_mischief(game):
    """Something that takes nobody's decision, and that alice has no way to notice."""
    random, area = game.secrets, game.secrets.choice(TOWN + WILDS)
    orders = ["sleep", "craft Bomb", "fortify", "cast", f"move {area}", "locate", "track Green"]
    if game.ghosts and random.random() < 0.8:
        name = random.choice(game.ghosts)[0]
        order = random.choice(orders)
        return random.choice([f"gm: !as {name} {order}"] * 4 + [f"gm: !set {name} at={area} hp-=1"])
    return f"gm: !set Lancer at={area} true_name=N{random.randint(0, 99)}"


@pytest.mark.parametrize("seed", range(40))
def test_every_reply_is_the_same_wherever_hidden_enemies_are_and_whatever_they_order(seed):
    def played(secrets):
        random, game = Random(seed), Game(seed % 2, secrets)
        game.haunt(TOWN, hostile=False)
        looks = LOOKS + [f"!locate {name}" for name in ("", *UNSEEN)]
        answers = [game.read("room"), game.read("alice")]
        for game.face, line in open_script(random, 150, looks):
            assert not game(quiet_mischief(game)).audiences & {"room", "alice"}
            answers.append(game.answer(line))
            if random.random() < 0.1:
                order = game.secrets.choice(["sleep", "craft", "fortify", "cast", "other Spy"])
                answers.append(game.answer(f"bob: !{order}")[1:])
            if random.random() < 0.05:
                game.play(f"gm: !set Lancer wealth+={game.secrets.randint(1, 9)}")
                answers += [game.answer("gm: !undo"), game.answer("gm (room): !redo")]
        return answers

    assert played(2 * seed) == played(2 * seed + 1)


def is_secret(game):
    """Whether play is waiting on something among bob and the hidden NPCs."""
    t = game.table.peek()
    fights, shots = t.locals(Fight), t.locals(Exchange)
    if fights:
        return fights[0].place in WILDS
    if shots:
        return t.actor(shots[0].target).name == "Lancer"
    waited = {actor.name for actor in t.wait.actors}
    return t.wait.name in ("leads", "regrouping") and not waited & {"Saber", "Mira"}


def loud_mischief(game):
    random = game.secrets
    name = random.choice([ghost for ghost, _ in game.ghosts] or ["Nobody"])
    area = random.choice(WILDS)
    order = random.choice([f"move {area}", f"ambush {area}", "snipe Lancer", f"search {area}", "track Green", "sleep"])
    return random.choice([f"gm: !as {name} {order}"] * 3 + ["bob: !hide off", f"gm: !set Lancer at={area}"])


def secret_deed(game):
    ghost = game.secrets.choice([ghost for ghost, _ in game.ghosts] or ["Nobody"])
    deeds = ["flee", "block", "defend", "clear", "boost 3", "track Green"]
    return game.secrets.choice(
        ["gm: !next"] * 6
        + ["gm: !yes", f"bob: !attack {ghost} class=army", f"gm: !as {ghost} attack Lancer class=army"] * 2
        + [f"{who}{deed}" for who in ("bob: !", f"gm: !as {ghost} ") for deed in deeds]
    )


def news(game, reader):
    """A secret wait can part one message into two, with the usual words for any wait between them."""
    return [line for line in game.read(reader).splitlines() if line != "Waiting for the GM."]


def test_fights_among_others_show_only_as_a_wait_for_the_gm():
    secret_waits = 0

    def played(seed, secrets):
        nonlocal secret_waits
        random, game = Random(seed), Game(seed % 2, secrets)
        game.haunt(WILDS, hostile=True)
        for game.face, line in open_script(random, 150, LOOKS):
            game(loud_mischief(game))
            game(line)
            while is_secret(game):
                secret_waits += 1
                for speaker in ("alice", "alice (dm)"):
                    heard = game.table(f"{speaker}: !status")
                    assert "Waiting for the GM." in heard
                    assert not any(name in heard for name in ("Ghost", "Wraith", "Lancer", "Combat turn"))
                game(secret_deed(game))
        return news(game, "alice"), news(game, "room")

    for seed in range(20):
        assert played(seed, 2 * seed) == played(seed, 2 * seed + 1), seed
    assert secret_waits > 200


@pytest.mark.parametrize(
    ("setup", "before", "after"),
    [
        ("gm: !set Assassin at=School\ngm: !as Assassin ambush", "lurking", "ambush"),
        ("gm: !as Assassin move School", "npcs", "combat"),
        ("gm: !set Assassin ranged=1 clairvoyance=1\ngm: !as Assassin snipe Tomo", "npcs", "defence"),
    ],
)
def test_asking_during_a_secret_fight_gives_what_it_gave_before(setup, before, after):
    war = War()
    war.play(setup)
    lines = [*LOOKS, *PRYING, "!flee", "!block", "!defend", "!boost 1", "!yes", "!return", "!twist", "!clear", "!alert"]

    def answers():
        heard = [war(f"alice{where}: {line}") for line in lines for where in ("", " (room)")]
        return [(each.refused, each.room, each.to("alice")) for each in heard]

    if war.step != before:
        war.until(before)
    earlier = answers()
    assert war.until(after) and answers() == earlier


def test_a_chance_to_ambush_does_not_show_when_another_ambush_has_begun():
    war = War("gm: !set Saber concealment=1\ngm: !npc Knight at=Harbor\ngm: !set Assassin at=School")
    assert "Saber could !ambush at Harbor" in war.read("alice")
    assert "Still deciding: Saber" in war.play("gm: !as Assassin ambush")
    before = war("alice: !now").to("alice")
    assert war.until("ambush")("alice: !now").to("alice") == before


def test_a_failed_search_reads_exactly_like_an_empty_area():
    def told(setup):
        war = War(setup)
        war.play("alice: !as Saber search Temple")
        return war.next_turn().inbox["alice"], war.inbox["room"]

    assert told("gm: !set Assassin concealment=7") == told("gm: !remove Assassin")


def test_the_tracked_cannot_tell_a_pc_from_an_npc_nor_how_many_nor_for_how_long():
    def told(orders):
        war = War("gm: !set Assassin familiar=1 mana=30\ngm: !know Blue Green")
        war.play(orders)
        for step in ("npcs", "homeward", "lurking"):
            war.until(step).play("bob: !status\nbob: !now")
        return war.read("bob")

    pc, npc = "alice: !as Saber track Green", "gm: !as Assassin track Green"
    assert "Green is being tracked" in told(pc)
    assert told(pc) == told(npc) == told(f"{pc}\n{npc}")


def test_an_ambusher_cannot_tell_that_its_victim_is_the_tracker():
    def told(tracker):
        war = War(f"gm: !set Saber concealment=1\ngm: !set Lancer perception=1\ngm: !set {tracker} familiar=1 mana=9")
        war.play(f"gm: !know Green Blue\ngm: !as {tracker} track Blue")
        war.next_turn().play("alice: !as Saber ambush School")
        war.until("ambush").play("alice: !attack Lancer\nbob: !defend active")
        return war.read("alice")

    assert told("Lancer") == told("Assassin")


def test_joining_under_a_hidden_factions_name_reads_like_founding_one_and_shows_nothing():
    def told(setup):
        war = War(setup, start=False)
        war.play("carol: !join Assassin faction=Red at=Park\ngm: !start\ncarol: !status\ncarol: !map")
        return war.next_turn().read("carol")

    assert told("") == told("gm: !remove Assassin")


def test_joining_under_a_hidden_factions_name_in_mid_game_reads_the_same_too():
    def told(setup):
        war = War(setup)
        war.play("carol: !join Kay faction=Red at=Park\ncarol: !now\ncarol: !sleep\ncarol: !done")
        return war.read("carol")

    assert told("") == told("gm: !remove Assassin")


@pytest.mark.parametrize("waits", [0, 2])
def test_no_command_in_the_help_tells_two_games_apart_by_their_secrets(waits):
    one = """
    gm: !npc Knight faction=Iron at=Harbor agility=3 hp=20 true_name=Kay home=Park territory=Harbor wealth=3 luck=1
    gm: !npc Ghost faction=Grey at=Harbor concealment=50 hp=9
    gm: !effect Ghost Curse rounds=2 hp=-1
    gm: !skill Knight Slash timing=twist
    gm: !ally Iron Grey
    gm: !place Bridge population=80
    """
    other = "gm: !npc Knight faction=Iron at=Harbor agility=9 hp=25 true_name=Bors"
    fields = ("hp", "home", "true_name", "luck", "territory")
    arguments = ["", "Ghost", "Gho", "Grey", "Knight", "Harbor", "Bridge population", "Kay faction=Grey", "export"]
    arguments += [f"Knight {field}" for field in fields]

    def answers(setup):
        war = War(setup, seed=1)
        war.play("gm: !next\n" * waits)
        commands = dict.fromkeys(re.findall(r"!(\w+)", war("alice: !help").to("alice")))
        assert {"export", "log", "pin", "join"} <= set(commands)
        speakers = ("alice", "alice (room)")
        heard = [war(f"{who}: !{name} {typed}") for name in commands for typed in arguments for who in speakers]
        return [(each.refused, each.room, each.to("alice")) for each in heard]

    assert answers(one) == answers(other)


@pytest.mark.parametrize(
    "setup",
    [
        "gm: !npc Mole faction=Blue hidden=yes",
        "gm: !npc Mole faction=Blue\ngm: !set Mole hidden=yes",
        "gm: !npc Mole at=Harbor hidden=yes\ngm: !set Mole faction=Blue",
    ],
)
def test_a_hidden_npc_is_kept_from_the_players_of_its_own_faction_until_it_is_shown(setup):
    def told(war):
        war.read("alice")
        war.play("gm: !start")
        war("gm: !as Mole move Harbor")
        war.next_turn()("gm: !as Mole search")
        war.next_turn().play("alice: !status\nalice: !now\nalice: !map")
        return war.read("alice")

    war = War(setup, start=False)
    assert told(war) == told(War(start=False))
    war.play("gm: !set Mole hidden=no")
    assert "Mira at Harbor, Mole at Harbor" in war.next_turn().read("alice")


def test_a_hidden_npc_that_has_changed_sides_does_not_come_back_when_it_is_shown():
    war = War("gm: !npc Mole faction=Blue hidden=yes\ngm: !set Mole faction=Grey\ngm: !set Mole hidden=no")
    assert war.get("Mole", "faction") == "Grey"


def test_an_order_typed_in_the_room_is_not_echoed_and_earns_a_warning():
    war = War().until("orders")
    for line in ("!as Saber search Temple", "!as Saber serch Temple", "!sleep", "!locate Green"):
        heard = war(f"alice (room): {line}")
        assert not heard.room
        assert "Everyone in the room can read" in heard.to("alice")


def test_the_room_is_told_how_many_have_yet_to_answer_and_not_who():
    war = War()
    assert war.play("gm: !next").room == "Orders: waiting for 2 players."
    assert war.play("bob: !done").room == "Orders: waiting for 1 player."
    assert war("gm (room): !status").room == "— Turn 1 —\nIt is day.\nOrders: waiting for 1 player."


@pytest.mark.parametrize(
    "script",
    [
        "alice: !as Saber search Temple\ngm: !next\ngm: !next\nalice: !track Red",
        "gm: !know Blue Red\nalice: !as Saber track Red\nalice: !as Mira move Red",
        "gm: !trail Blue Red 3\nalice: !locate\nalice: !as Saber move Red",
        "gm: !ally Blue Red\nalice: !whisper Red hello",
        "gm: !know Blue Red found",
    ],
)
def test_learning_of_a_faction_shows_nothing_of_its_hidden_member(script):
    def told(secret):
        war = War(f"{secret}\ngm: !set Assassin role=master")
        war.play(script)
        war.next_turn().play("alice: !status\nalice: !map")
        return war.read("alice")

    assert told("gm: !npc Boss faction=Red at=Park hidden=yes concealment=50") == told("")


def test_the_gm_can_hide_someone_who_is_being_tracked():
    war = War()
    war.play("gm: !trail Blue Red 9\ngm: !set Assassin hidden=yes at=Park")
    war.read("alice")
    war.next_turn().play("alice: !locate Red\nalice: !status")
    assert "Assassin" not in war.read("alice")
