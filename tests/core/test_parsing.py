"""Lines of one shape share a parse, and nobody can tell."""

from hypothesis import given, settings
from hypothesis import strategies as st

from teban.grammar.commands import parse_command

MARKS = list("=＝+-－−ー\"＂“”「」『』‘’'<!_ 　²")
LINES = st.lists(st.sampled_from([*MARKS, " ", "hp", "オーク1", "+="]) | st.text(max_size=2), max_size=10).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(LINES)
def test_a_short_line_parses_as_it_would_if_it_were_too_long_to_share(text):
    assert parse_command(f"set {text}").arguments == parse_command(f"set {text}" + " " * 100).arguments
