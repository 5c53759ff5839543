from random import Random

import pytest

from support.fights import PARTY, get, order, up
from teban.core.testing import TestTable


@pytest.fixture
def fight(table):
    table.play(PARTY + "gm: !map 8x8\ngm: !set A at=A1\ngm: !start")
    return table


def test_eight_fighters_without_timed_skills_need_one_message_each(table):
    table.play("gm: !ruleset laurentia\n" + "".join(f"p{n}: !join F{n} init={20 - n}\n" for n in range(8)))
    table.play("gm: !start")
    heard = [table.play(f"p{n}: !done") for n in range(8)]
    assert all(each.audiences == {"room"} for each in heard)
    assert [each.mentions for each in heard] == [{f"p{(n + 1) % 8}"} for n in range(8)]
    assert "Round 2" in heard[-1].room


@pytest.mark.parametrize(
    ("answer", "state"), [("!yes", "down"), ("!down", "down"), ("!dead", "dead"), ("!no", "ok"), ("!next", "ok")]
)
def test_the_gm_is_asked_at_0_hp_before_play_goes_on(fight, answer, state):
    assert fight.play("a: !attack Y 9\ngm: 2\na: 15").mentions == {"gm"}
    assert fight("a: !done").refused
    assert fight("a: !yes").refused
    fight.play(f"gm: {answer}")
    assert (get(fight, "Y", "state"), up(fight)) == (state, "A")


def test_setting_the_state_settles_the_question_too(fight):
    fight.play("gm: !set B hp-=25\ngm: !set B state=down")
    assert up(fight) == "A"


def test_the_end_is_suggested_but_left_to_the_gm(fight):
    assert "!end" not in fight("gm: !set X state=down").room
    assert "!end" in fight("gm: !set Y state=dead").room
    assert order(fight, 5) == "ABCDA"


def test_with_everyone_down_the_rounds_stop_until_someone_is_revived(fight):
    fight.play("gm: !effect D Regrowth hp=+1")
    for name in "ABCDXY":
        fight.play(f"gm: !set {name} state=down")
    fight.play("gm: !set A hp=1\ngm: !set B hp=1")
    assert get(fight, "D", "hp") == "21"
    assert "Round 2" in fight("gm: !set D state=ok").room


def test_someone_the_gm_adds_mid_round_has_acted(fight):
    fight.play("gm: !npc Z init=8")
    assert order(fight, 11) == "AXBCYDAXBCZ"


def test_the_gm_can_give_a_turn_back(fight):
    fight.play("a: !done\ngm: !set A acted=no")
    assert order(fight, 3) == "XAB"


def test_diagonals_are_an_option(fight):
    assert fight("a: !move D4").refused
    fight.play("gm: !option diagonals yes\na: !move D4")


def test_allies_can_be_passed_but_not_enemies_or_walls_and_nobody_is_stopped_on(fight):
    fight.play("gm: !place A2 wall=yes\ngm: !set X at=B1")
    assert "block every way" in fight("a: !move C1").room
    assert "is a wall" in fight("a: !move A2").room
    fight.play("gm: !set X at=H8\ngm: !set B at=B1")
    assert "B is on B1" in fight("a: !move B1").room
    fight.play("a: !move C1")


@pytest.mark.parametrize("typed", ["2 east", "east 2", "２　東", "2マス 右", "2 E", "c1", "Ｃ１"])
def test_a_move_can_be_typed_in_several_ways(fight, typed):
    fight.play(f"a: !move {typed}")
    assert get(fight, "A", "at") == "C1"


@pytest.mark.parametrize("answer", ["!south", "south", "!move south", "!move 2 south", "!answer 南", "!move A3"])
def test_a_bare_number_on_a_map_asks_which_way_and_spends_nothing_yet(fight, answer):
    assert fight("a: !move 2").room.endswith("!north / !east / !south / !west")
    assert "(2 squares, move)" in fight.play(f"a: {answer}").room
    assert get(fight, "A", "at") == "A3"
    assert fight("a: !south").refused


def test_on_linked_places_a_move_counts_links(fight):
    fight.play("gm: !map Gate-Yard-Hall-Stair-Roof\ngm: !set A at=gate")
    assert fight("a: !move Roof").refused
    fight.play("a: !move stair")
    assert get(fight, "A", "at") == "Stair"


def test_players_see_a_band_and_never_an_npcs_numbers(fight):
    heard = [fight.play("a: !attack X 9\ngm: 2\na: 5"), fight("gm: !undo"), fight("gm: !redo")]
    heard += [
        fight(f"{who}: !{ask}") for who in ("a", "a (dm)", "gm") for ask in ("status", "status X", "get X hp", "log")
    ]
    public = "\n".join(each.room + each.to("a") for each in heard)
    assert "hurt" in public
    assert "37" not in public
    assert "32" not in public
    assert get(fight, "X", "hp") == "32"


def test_an_npcs_bonus_and_speed_typed_in_private_stay_private(fight):
    fight.play("a: !done\ngm (dm): !set X at=H1 move=2")
    assert fight("gm: !move H4").audiences == {"gm"}
    heard = fight.play("@dice 1 2\ngm (dm): !attack A 2d6+8")
    assert "+8" in heard.to("gm")
    assert "attack on A: 11\n" in heard.room


LINES = [
    *[
        f"{who}: !{what}"
        for who in "ab"
        for what in ("done", "pass", "now", "status", "map", "log", "attack X 8", "hold")
    ],
    *[f"a: !move {where}" for where in ("B1", "C1", "A3", "B2", "1 east", "2")],
    *[f"{who}: !{what} Ghost" for who in ("a", "a (dm)") for what in ("status", "attack", "claim", "status Gho", "as")],
    *["gm: !next"] * 6,
    *["gm: 7", "a: 3", "gm: !npc Ghost x1", "b: !join Ghost", "gm: !set X state=down", "gm: !set Y state=down"],
    *["a: !use Fire Ghost", "a: !use Fire B1", "a: !claim", "a: !get Ghost", "b: !withdraw", "gm: !withdraw"],
    *["gm: !status", "gm: !map", "gm: !now", "gm: !done", "gm: !no"],
]


@pytest.mark.parametrize("seed", range(25))
def test_players_read_the_same_with_and_without_a_hidden_npc(seed):
    random = Random(seed)
    script = [random.choice(LINES) for _ in range(80)]
    ghost = f"gm (dm): !npc Ghost {random.choice(['', 'x1'])} hidden=yes init={random.randint(0, 15)} at=B1 hp=9"
    name = "Ghost1" if "x1" in ghost else "Ghost"
    skill = f"gm (dm): !skill {name} Lurk timing={random.choice(['setup', 'initiative', 'major', 'cleanup'])}"
    poison = f"gm (dm): !effect {name} Poison hp=-5"

    def played(secret):
        table = TestTable(seed=seed)
        table.play(f"{PARTY}\ngm: !map 5x5\ngm: !set A at=A1\nb: !skill B Haste timing=initiative\n{secret}")
        heard = [(line, table(line)) for line in ["gm: !start", *script]]
        return [(line, h.refused, h.room, h.to("a"), h.to("b"), h.mentions - {"gm"}) for line, h in heard]

    assert played(f"{ghost}\n{skill}\n{poison}") == played("")


def test_a_hidden_npc_at_0_hp_does_not_stop_the_table(fight):
    heard = fight.play("gm (dm): !npc Ghost hidden=yes hp=3\ngm (dm): !set Ghost hp-=3")
    assert heard.audiences == {"gm"}
    assert "!set Ghost state=down" in heard.to("gm")
    fight.play("a: !move 1 east")


@pytest.mark.parametrize("seed", range(10))
def test_players_read_the_same_whatever_an_npcs_numbers_and_a_places_secrets(seed):
    asks = ("status X", "get X agi", "get X fang", "get X init", "place B1", "get B1 trap", "yield X", "as X move 9")
    lines = [*[f"{who}: !{ask}" for who in ("a", "a (dm)") for ask in asks], *LINES]
    script = Random(seed).choices(lines, k=80)

    def played(secret):
        table = TestTable(seed=seed)
        table.play(f"{PARTY}\ngm: !map 5x5\ngm: !set A at=A1\ngm: !set X at=E5\n{secret}")
        heard = [(line, table(line)) for line in ["gm: !start", *script]]
        return [(line, h.refused, h.room, h.to("a"), h.to("b")) for line, h in heard]

    secrets = ["set X init=11 agi=1 move=8 fang=4", "skill X Bite timing=major", "place B1 trap=pit"]
    assert played("\n".join(f"gm (dm): !{secret}" for secret in secrets)) == played("")


def test_the_gm_acts_for_a_hidden_npc_in_private_and_can_make_the_table_wait_for_it(fight):
    fight.play("gm (dm): !npc Ghost hidden=yes init=11 at=C1")
    order(fight, 7)
    assert "Hidden Ghost's turn" in fight("gm: !done").to("gm")
    assert fight("gm (dm): !as Ghost move C2").audiences == {"gm"}
    assert "Defend against someone" in fight("gm (dm): !as Ghost attack A 9").room
    fight.play("a: 12\ngm (dm): !as Ghost hold")
    order(fight, 5)
    assert fight("gm: !done").room == "Waiting for the GM."


def test_the_gm_can_allow_a_second_pass_and_an_early_entry(fight):
    fight.play("a: !pass")
    order(fight, 5)
    fight.play("e: !join E init=1\ngm: !set E outside=no acted=no\ngm: !set A passed=no\na: !pass")
    assert order(fight, 2) == "EA"


def test_a_hidden_npcs_declaration_pauses_play_only_after_a_hold(table):
    table.play(PARTY + "a: !skill A Ward timing=setup\ngm (dm): !npc Ghost hidden=yes init=1\ngm: !start")
    heard = table.play("gm (dm): !as Ghost use Mist\na: !done")
    assert heard.room.endswith("▶ A (a) is up: move, minor, major.") and "Waiting" not in heard.room
    assert "Ghost's Mist comes up" in heard.to("gm")
    table.play("gm: !end\ngm (dm): !as Ghost hold setup\ngm: !start\na: !done")
    assert "!withdraw" in table.play("gm (dm): !as Ghost use Mist").to("gm")


def test_two_hidden_npcs_do_not_make_the_table_wait_for_each_other(table):
    table.play(PARTY + "gm (dm): !npc Ghost x2 hidden=yes hp=9\ngm: !start")
    before = table("a: !now").room, table("a (dm): !log").to("a")
    for line, words in [("!as Ghost1 attack Ghost2 9", "you need 9"), ("!defend 8", "damage"), ("4", "9 → 5")]:
        heard = table.play(f"gm (dm): {line}")
        assert heard.audiences == {"gm"} and words in heard
        assert (table("a: !now").room, table("a (dm): !log").to("a")) == before


def test_dice_in_the_room_do_not_answer_for_a_hidden_npc(table):
    table.play(PARTY + "gm (dm): !npc Ghost x2 hidden=yes\ngm: !start\ngm (dm): !as Ghost1 attack Ghost2 9")
    assert "(2D6)" in table("gm: 2d6").room
    assert "Ghost2 is hit" in table.play("a: !done\ngm (dm): 3").to("gm")


def test_a_hidden_npc_that_the_table_waits_for_is_answered_like_any_other(table):
    table.play(PARTY + "gm (dm): !npc Ghost x2 hidden=yes init=99\ngm (dm): !as Ghost1 hold\ngm: !start")
    heard = table.play("gm (dm): !as Ghost1 attack Ghost2 13\ngm (dm): !next")
    assert heard.audiences == {"gm"} and "Ghost2 is hit" in heard
