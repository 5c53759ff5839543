"""Whatever is typed, it is answered or ignored, and never a fault."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.midgame import RULESETS, SPEAKERS, commands, moments
from teban.core.testing import TestTable
from teban.grammar.commands import Assignment, parse_command

PIECES = [
    "=",
    "+=",
    "-=",
    "＝",
    '"',
    "「",
    "」",
    " ",
    "　",
    "\n!",
    "x2",
    "0",
    "-1",
    "99999999999999",
    "2d6",
    "1/0",
    "#2",
]
PIECES += ["hp", "at", "A1", "Aria", "Orc1", "yes", "off", "-", ",", "{", "}", "{hp}", "\x00", "\ud800", "²", "٣", "ß"]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text().filter(str.strip))
def test_every_line_parses_into_arguments_that_point_back_into_it(text):
    for argument in parse_command(text).arguments:
        typed = argument.field if isinstance(argument, Assignment) else argument.text
        assert typed in text[argument.start :]


@pytest.mark.parametrize("ruleset", ["off", "laurentia", "nova", "grail", "initiative"])
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(data=st.data())
def test_no_command_faults_on_any_arguments(ruleset, data):
    table = TestTable()
    for line in ("!gm", f"!ruleset {ruleset}", "!demo", "!map", "!join Aria hp=3", "!start"):
        table(f"gm: {line}")
    names = sorted(table.engine.host.rulebook(ruleset.replace("off", "")).commands.keys() - {"system", "システム"})
    for _ in range(15):
        joined = data.draw(st.sampled_from(["", " "])).join(data.draw(TEXT))
        text = f"!{data.draw(st.sampled_from(names))} {joined}"
        outcome = table.send(data.draw(st.sampled_from(["gm", "ann"])), text, direct=data.draw(st.booleans()))
        assert outcome.fault is None
        assert all(reply.text.encode() for reply in outcome.replies if reply.kind == "game")


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("ruleset", RULESETS)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(data=st.data())
def test_no_command_faults_in_the_middle_of_a_game(ruleset, language, data):
    tour = moments(ruleset, language)
    moment = data.draw(st.sampled_from(tour))
    words = sorted({word for line in tour[0].rest for word in line.partition(": ")[2].split()[1:]})
    arguments = st.lists(st.sampled_from(words) | st.sampled_from(PIECES), max_size=3).map(" ".join)
    stray = st.builds("{}: !{} {}".format, *map(st.sampled_from, (SPEAKERS, sorted(commands(ruleset)))), arguments)
    with moment.table() as table:
        assert table.peek().header.ruleset == ruleset
        for due in moment.rest[:4]:
            for line in (data.draw(stray), f"{due} {data.draw(arguments)}"):
                assert table.run(line).fault is None
