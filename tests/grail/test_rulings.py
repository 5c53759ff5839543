"""What the original leaves open, and the commands that are ours."""

import json

import pytest

from support.grail import War, in_order

SPLIT = """
alice: !join Saber faction=Blue at=Harbor agility=5
carol: !join Mira faction=Blue role=master at=Harbor agility=2
alice: !yes
bob: !join Lancer faction=Green at=School agility=4
"""


def test_the_documented_commands_work_as_soon_as_play_starts():
    war = War()
    war.play("alice: !as Saber search Temple\nalice: !as Mira sleep\nbob: !done")
    assert "Found at Temple: Assassin (Red)" in war.play("gm: !next").to("alice")


@pytest.mark.parametrize(
    ("check", "faces", "total"),
    [
        ("2D6+{base}", "3 4", 14),
        ("{base}B6>=4", "1 2 3 4 5 6 6", 4),
        ("１Ｄ６＋｛ｂａｓｅ｝", "2", 9),
        ("{mana}*2", "1", 8),
    ],
)
def test_the_check_option_gives_the_dice(check, faces, total):
    war = War(f"gm: !option check {check}").until("orders")
    heard = war.play(f"alice: !as Saber search Park\n@dice {faces}\ngm: !next")
    assert heard.to("gm").splitlines()[0].endswith(f" {total}")


@pytest.mark.parametrize(("check", "bonus", "total"), [("{base}B6>=4", 0, 0), ("1+{base}", -3, -2), ("{base}", -3, -3)])
def test_a_base_of_nothing_or_less_can_be_rolled(check, bonus, total):
    war = War(f"gm: !option check {check}\ngm: !set Mira cast_bonus={bonus}").until("orders")
    told = war.play("alice: !as Mira cast\ngm: !next").to("gm")
    assert f" {total}\n" in told and "could not" not in told


@pytest.mark.parametrize("check", ["banana", "choice[a,b]", "x3 2D6", "2D6+"])
def test_a_check_that_gives_no_total_is_refused_when_it_is_set(check):
    war = War()
    assert war(f"gm: !option check {check}").refused
    assert war(f'alice: !set Saber search_check="{check}"').refused


def test_a_roll_that_cannot_be_made_stops_nobody_and_only_the_gm_hears():
    war = War('gm: !set Assassin conceal_check="2D6+{luck}"')
    war.play("alice: !as Saber search Temple")
    war.until("leads")
    assert "used the base alone" in war.read("gm")
    assert "luck" not in war.read("alice")


def test_a_character_may_have_their_own_check_and_only_the_gm_may_type_a_result():
    war = War("alice: !set Saber attack_check=1D20+{base}").fight()
    war.refuses("alice: !as Mira attack Tomo 99", "Only the GM")
    assert "(1D20+0) ＞ 17" in war.play("@dice 17\nalice: !as Saber attack Lancer")
    assert "hit by 1." in war.play("gm: !as Lancer defend active 16")
    assert "Lancer is not hit" in war.play("gm: !result Lancer 17")


def test_a_base_is_where_the_first_member_starts_until_the_gm_sets_it():
    war = War("alice: !set Saber at=Bridge")
    assert war.get("Mira", "home", "alice") == "Bridge"
    war.refuses("alice: !set Saber home=Park", "only the GM")
    war.play("gm: !set Mira home=park\ngm: !set Saber at=Temple")
    assert war.get("Saber", "home", "alice") == "Park"


@pytest.mark.parametrize(("answer", "seen"), [("alice: !yes", "Harbor"), ("gm: !yes", "Harbor"), ("alice: !no", None)])
def test_joining_another_players_faction_needs_consent(answer, seen):
    war = War("carol: !join Spy faction=blue at=Park\ncarol: !join Mole faction=Blue", start=False)
    assert "carol asks to join Blue" in war.read("alice")
    assert war.get("Saber", "at", "carol") is None
    assert war.get("Spy", "home", "carol") == "Park"
    assert war("carol: !yes").refused
    war.play(answer)
    assert war.get("Saber", "at", "carol") == seen
    assert (war.get("Mole", "faction") == "Blue") == bool(seen)
    assert war("gm: !yes").refused


def test_editing_a_sheet_or_claiming_is_no_way_round_consent():
    war = War("carol: !join Spy faction=Mine at=Park\ncarol: !set Spy faction=Blue", start=False)
    assert war.get("Saber", "at", "carol") is None
    war.play("gm: !assign Mira none")
    war.refuses("carol: !claim Mira", "another player's faction")
    war.play("gm: !assign Mira carol")
    assert war.get("Saber", "at", "carol") == "Harbor"


@pytest.mark.parametrize("consent", ["gm: !yes", "gm: !start\ngm: !set Spy faction=Red"])
def test_the_gm_can_let_a_player_into_a_faction_of_npcs(consent):
    war = War("carol: !join Spy faction=Red at=Park\ncarol: !join Mole faction=Red", start=False)
    assert war.get("Assassin", "at", "carol") is None
    war.play(consent)
    assert war.get("Assassin", "at", "carol") == "Temple"


def test_concealment_covers_a_faction_while_it_is_together():
    war = War("gm: !npc Osric faction=Red role=master at=Temple")
    assert "no sign" in war.play("alice: !locate Red")
    assert "Located at Park: Osric (Red)." in war.play("gm: !set Osric at=Park\nalice: !locate Red")
    assert war.get("Assassin", "at", "alice") is None


def test_concealment_drops_on_attacking_and_resumes_next_turn():
    war = War("gm: !npc Rider faction=Violet at=Harbor\ngm: !set Lancer at=Harbor\ngm: !neutral Red Green")
    war.ambush().until("homeward").play("gm: !stay")
    assert war.get("Assassin", "at", "bob") == "Harbor"
    assert war.next_turn().get("Assassin", "at", "bob") is None


def test_turning_concealment_off_shows_a_servant_to_those_nearby():
    war = War("gm: !set Assassin at=Harbor")
    assert "Seen at Harbor: Assassin" in war.play("gm: !hide off").to("alice")


def test_a_hidden_npc_counts_as_concealed_until_it_is_found():
    war = War("gm: !npc Rider faction=Violet at=Harbor hidden=yes")
    assert "no sign" in war.play("alice: !locate Violet")
    war.play("alice: !as Saber search")
    assert war.until("leads").get("Rider", "at", "alice") == "Harbor"


def test_a_located_faction_is_not_told_and_is_not_seen_to_leave():
    def told(order):
        war = War()
        assert "bob" not in war.play("alice: !locate Green").audiences
        war.play(f"bob: !as Lancer {order}")
        return war.until("npcs")("alice: !status").to("alice")

    assert "last seen at School on turn 1" in told("sleep")
    assert told("sleep") == told("move Park")


@pytest.mark.parametrize(("mana", "step"), [(5, "combat"), (4, "npcs")])
def test_an_order_that_names_a_faction_means_if_found(mana, step):
    war = War(f"gm: !know Blue Red\ngm: !set Mira mana={mana}")
    war.play("alice: !as Mira track Red\nalice: !as Saber move Red if found\nbob: !done\ngm: !next")
    assert war.step == step
    assert war.get("Saber", "at") == ("Temple" if step == "combat" else "Harbor")


def test_sniping_needs_a_known_position_or_if_found():
    war = War("gm: !know Blue Red\ngm: !set Mira mana=5\ngm: !set Saber ranged=1")
    war.refuses("alice: !as Saber snipe Assassin", "don't know where")
    war.play("alice: !as Saber snipe Assassin if found\nalice: !as Mira track Red")
    assert "aimed at Assassin" in war.until("defence").read("alice")


def test_the_sniped_do_not_learn_who_shot():
    war = War("gm: !set Assassin ranged=1 clairvoyance=1 attack=3")
    war.play("gm: !snipe Tomo")
    war.until("defence").play("bob: !now\nbob: !status\nbob: !defend\ngm: !yes\nbob: !log 100")
    assert "Assassin" not in war.next_turn().read("bob")
    assert war.get("Tomo", "hp") == "7"


def test_travel_is_simultaneous_and_passes_the_concealed_by():
    war = War()
    war.play("alice: !as Saber move School\nbob: !as Lancer move Temple\nbob: !as Tomo move Temple")
    assert "A fight" not in war.next_turn().read("gm")
    assert [war.get(name, "at") for name in ("Saber", "Lancer")] == ["School", "Temple"]


@pytest.mark.parametrize("stance", ["ally Blue Green", "neutral Blue Green", "ally Blue Green neutral"])
def test_only_hostile_factions_fight(stance):
    war = War(f"gm: !{stance}")
    war.play("alice: !as Saber move School")
    assert "A fight" not in war.next_turn().read("gm")
    war.play("gm: !hostile Green Blue\nalice: !as Saber move School")
    assert war.until("combat")


@pytest.mark.parametrize("ruling", ["!ally", "!neutral", "!ally Blue Green"])
def test_talks_come_before_travel_and_can_prevent_the_fight(ruling):
    war = War("gm: !know Blue Green")
    war.play("alice: !as Mira parley Green A truce?\nalice: !as Saber move School")
    assert "Blue to Green: A truce?" in war.until("outcome").read("bob")
    assert "Green to Blue: Agreed" in war.play("bob: !whisper Blue Agreed").to("alice")
    war.play(f"gm: {ruling}")
    assert war.step == "npcs"


def test_allies_can_share_their_reports():
    war = War("gm: !option allies yes")
    war.play("alice: !as Saber search Temple")
    assert "Found at Temple: Assassin" in war.until("leads").read("bob")
    assert (war.get("Assassin", "at", "bob"), war.get("Saber", "at", "bob")) == ("Temple", "Harbor")
    assert "Assassin" not in war.read("room")


def test_an_attack_cannot_take_away_the_chance_to_flee_nor_show_its_roll_first():
    war = War("gm: !set Saber attack=77\ngm: !set Tomo agility=0").fight()
    assert "77" not in war.play("alice: !as Saber attack Lancer\nbob: !flee\nalice: !block").to("bob")
    assert "the attack is 77" in war.play("bob: !done").to("bob")
    war.play("gm: !undo\nbob: !exclude Tomo\nalice: !done")
    assert (war.step, war.get("Lancer", "hp")) == ("combat", "30")


def test_a_flight_waits_for_each_other_faction_and_all_blockers_are_one_team():
    war = War("gm: !npc Rider faction=Violet at=School agility=11").fight()
    war.play("alice: !flee\nbob: !as Tomo block")
    assert war.step == "blocking"
    assert "3.5 against 6" in war.play("gm: !block")


@pytest.mark.parametrize(
    ("answer", "place"), [("carol: !yes", "Harbor"), ("carol: !no", "School"), ("gm: !next", "School")]
)
def test_excluding_another_players_character_needs_their_consent(answer, place):
    war = War(cast=SPLIT)
    war.play("alice: !move School\ncarol: !move School")
    war.until("combat").play("carol: !flee\nbob: !block\nalice: !exclude Mira")
    assert war("alice: !yes").refused and war("bob: !yes").refused
    war.play(f"{answer}\ngm: !next")
    assert war.get("Saber", "at") == place


def test_only_the_losing_side_adjusts_and_only_itself():
    war = War().flight()
    war.refuses("bob: !exclude Tomo", "Only the side that is losing")
    war.refuses("alice: !exclude Tomo", "does not count for the losing side")
    war.refuses("alice: !swap Saber Saber", "two different")
    war.play("alice: !exclude Mira\nbob: !exclude Lancer\nbob: !boost 9")
    war.refuses("alice: !swap Saber Mira", "does not count")


def test_a_boost_amends_an_open_roll_and_adds_no_wait():
    war = War("gm: !set Saber attack=10\ngm: !set Lancer defence=9").fight()
    war.refuses("alice: !boost 3", "no such roll")
    war.play("alice: !as Saber attack Lancer\nalice: !as Mira boost 3")
    assert "hit by 4" in war.play("bob: !defend")
    assert "Damage to Lancer: 3 + 0 = 3" in war.play("bob: !boost 1").to("gm")
    assert "Lancer is not hit" in war.play("bob: !boost 3")
    assert war.step == "combat"
    war.refuses("alice: !boost 3", "no such roll")


def test_a_boost_can_turn_an_ambush_or_a_flight():
    war = War().ambush()
    assert "Mira is ready: active defence +1" in war.play("alice: !boost 5 Mira")
    war = War().flight()
    war.refuses("alice: !boost 1", "Whose roll")
    assert "4 against 3.5, an escape" in war.play("alice: !as Mira boost 1")


@pytest.mark.parametrize(
    ("answer", "hp"), [("!yes", 25), ("!no", 30), ("!next", 30), ("1", 29), ("0", 30), ("2d1", 28)]
)
def test_the_gm_confirms_or_replaces_the_damage(answer, hp):
    war = War("gm: !set Saber attack=3").fight()
    war.play(f"alice: !as Saber attack Lancer damage=2\nbob: !defend\ngm: {answer}")
    assert war.get("Lancer", "hp") == str(hp)


def test_a_counter_strikes_back_once_in_a_fight():
    war = War().fight()
    assert "Lancer strikes back at Saber" in war.play("alice: !as Saber attack Lancer\nbob: !defend counter")
    assert "no return attack" in war.play("alice: !defend counter")


def test_the_ambushed_cannot_clear_but_the_ambusher_can():
    war = War().ambush()
    war.refuses("alice: !clear", "was ambushed")
    war.play("gm: !clear")


@pytest.mark.parametrize(("option", "cleared", "left"), [("exposed", 70, 70), ("full", 70, 58), ("yes", 80, 80)])
def test_collateral_chooses_who_can_be_lost(option, cleared, left):
    war = War(f"gm: !place School population=80\ngm: !option collateral {option}").fight()
    war.play(f"gm: !as Mira clear {cleared}\ngm: !as Saber attack Tomo 22 class=対城")
    assert war.until("npcs").get("School", "population") == str(left)


def test_lost_lives_are_news_only_when_the_gm_releases_them():
    war = War("gm: !place School population=80").fight()
    war.play("gm: !as Saber attack Tomo 22 class=anti-army")
    war.next_turn().play("alice: !map\nalice (room): !map")
    assert "58" not in war.read("room") + war.read("alice") + war.read("bob")
    assert "School has lost 22 people, and 58 remain" in war.play("gm: !news").room
    assert "population 58" in war.play("bob: !map")


def test_an_ambush_at_step_two_spoils_no_sleep_and_lets_its_victims_think_again():
    war = War("gm: !set Assassin at=Harbor")
    war.play("alice: !as Saber craft\nalice: !as Mira sleep\nbob: !done\ngm: !ambush")
    war.until("regrouping").play("alice: !as Saber fortify\nalice: !done")
    assert in_order(war.next_turn().read("alice"), "Mira sleeps undisturbed", "Saber completes a territory")


def test_the_gms_overview_has_places_orders_trails_and_the_wait():
    war = War("gm: !know Blue Red")
    war.play("alice: !as Saber track Red")
    war.next_turn().play("alice: !as Mira sleep\ngm: !move Park\ngm: !next")
    parts = ["Mira (alice)", "at Harbor, order: sleep", "Assassin", "concealed, order: move to Park"]
    assert in_order(war("gm: !status").to("gm"), *parts, "Blue tracks Red through turn 2", "Still deciding: Saber")


def test_a_quiet_turn_sends_each_faction_one_report():
    war = War("gm: !set Mira recovery=1 hp=1/5").until("orders")
    war.play("alice: !as Saber search Park\nalice: !as Mira sleep\nbob: !as Lancer move Bridge\nbob: !as Tomo craft")
    war.inbox.clear()
    war.next_turn().until("orders")
    assert [len(war.inbox[player]) for player in ("alice", "bob")] == [1, 1]


@pytest.mark.parametrize(
    "upset",
    [
        "!remove Lancer",
        "!remove Saber",
        "!set Lancer at=Park",
        "!set Lancer state=out",
        "!set Lancer faction=Blue",
        "!end",
    ],
)
@pytest.mark.parametrize(
    "scene", ["", "alice: !as Saber attack Lancer 1d1", "alice: !flee", "alice: !flee\nbob: !block", "bob: !flee"]
)
def test_play_goes_on_whatever_the_gm_changes_in_a_fight(scene, upset):
    war = War("gm: !remove Tomo").fight()
    war.play(f"{scene}\ngm: {upset}\nalice: !status\ngm: !status\n" + "gm: !start" * (upset == "!end"))
    assert "Report for turn 2" in war.next_turn().read("alice")


def test_an_ambusher_strikes_once_however_long_the_window_is_held():
    war = War()
    war.play("alice: !as Mira hold ambush")
    war.ambush()
    war.play("gm: !as Assassin attack Mira")
    war.until("ambush").refuses("gm: !as Assassin attack Mira", "already")


def test_a_fight_stored_by_version_1_remembers_who_has_attacked():
    war = War().fight()
    war.play("alice: !as Saber attack Lancer")
    war.until("combat")
    execute = war.table.engine.database.execute
    row, header, game = execute("SELECT * FROM snapshots ORDER BY id DESC").fetchone()
    header, game = json.loads(header) | {"version": 1}, json.loads(game)
    game["stack"][-1]["done"] = [actor["id"] for actor in game["actors"] if actor.pop("attacked", False)]
    execute("REPLACE INTO snapshots VALUES (?, ?, ?)", (row, json.dumps(header).encode(), json.dumps(game).encode()))
    war.refuses("alice: !as Saber attack Lancer", "already")
    war.play("alice: !as Mira attack Lancer")
