"""Every ruleset at each step of its guided tour, for fuzzing to start from."""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache

from teban.core.script import statements
from teban.core.storage import Database
from teban.core.testing import TestTable
from teban.core.testing.table import shared_host

RULESETS = ("laurentia", "nova", "grail", "initiative")
#: Those who play the tours, and an onlooker.
SPEAKERS = [f"{name}{chat}" for name in ("gm", "alice", "bob", "carol", "dave") for chat in ("", " (dm)")]


def _copy(database):
    copy = Database()
    database._connection.backup(copy._connection)
    return copy


@dataclass(repr=False)
class Moment:
    ruleset: str
    language: str
    database: Database
    #: What the tour says from here on.
    rest: list[str]

    @contextmanager
    def table(self):
        with closing(_copy(self.database)) as database:
            yield TestTable(database, language=self.language)

    def __repr__(self):
        return f"{self.ruleset} ({self.language}) before {self.rest[:1]}"


@cache
def moments(ruleset, language):
    table = TestTable(language=language)
    table.play(f"gm: !ruleset {ruleset}\ngm: !demo")
    tour = list(statements(shared_host().rulesets[ruleset].read("tour", ".teban", language).splitlines()))
    found = []
    for step, line in enumerate(tour):
        if not line.startswith("@"):
            rest = [later for later in tour[step:] if not later.startswith("@")]
            found.append(Moment(ruleset, language, _copy(table.engine.database), rest))
        table(line)
    return found


def commands(ruleset):
    """By every name and alias. `!system` is left out, since it starts Node."""
    return {name: each for name, each in shared_host().rulebook(ruleset).commands.items() if each.name != "system"}
