"""Names as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from teban.core import limits
from teban.core.errors import Refusal
from teban.core.text import Text
from teban.grammar.commands import fold

WORDS_IN_A_NAME = 4
_NO_HINT = Text("suggest.nothing")
#: A name is often sent before the keyboard has converted it.
_AS_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}
_JOINER = "\u200d"


def clean_name(typed: str) -> str:
    """A name fit to keep: on one line, and with no control characters that could disguise it."""
    limits.check(len(typed), limits.NAME_LENGTH, "name")
    spaced = " ".join(typed.split())
    name = "".join([c for c in spaced if c == _JOINER or unicodedata.category(c) not in ("Cc", "Cf", "Cs")])
    if not name.strip(_JOINER + " "):
        raise Refusal("input.empty_name")
    return name.strip()


def quoted(name: str) -> str:
    """A name as it is typed in a command, for a hint that shows what to type."""
    return f'"{name}"' if " " in name else name


def unquoted(typed: str) -> str:
    """Without the quotes that people put round a name. `Rest` keeps them, where other arguments do not."""
    return typed.strip('"“”「」 ')


def without_particle(typed: str) -> str:
    """Japanese puts one after a name, as in ジンに and 運河へ."""
    return re.sub("(?<=.)(?:から|まで|[にへをと])$", "", typed)


def near_miss(typed: str, names: Iterable[str], otherwise: Text = _NO_HINT) -> Text:
    """A sentence offering up to three names that a typo or an abbreviation might have meant."""
    wanted = fold(typed[: limits.NAME_LENGTH]).translate(_AS_KATAKANA)
    folded = {fold(name).translate(_AS_KATAKANA): name for name in names}
    close = [name for name in folded if name.startswith(wanted)] or get_close_matches(wanted, folded, cutoff=0.7)
    return Text("suggest.close", names=[folded[name] for name in close[:3]]) if close else otherwise


def suggestion(typed: str, names: Iterable[str]) -> Text:
    """A sentence offering the closest names, or else the first few."""
    names = list(names)
    listed = Text("suggest.all", names=names[:12] + ["…"] * (len(names) > 12)) if names else _NO_HINT
    return near_miss(typed, names, listed)
