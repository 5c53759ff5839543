"""Sizes past which input is refused. All are well above real play."""

from teban.core.errors import Refusal
from teban.core.text import Text

COMMANDS_PER_MESSAGE = 100
FACES_PER_MESSAGE = 40_000
REPLY_LENGTH_PER_MESSAGE = 40_000
GAME_BYTES_PER_MESSAGE = 5_000_000  # each command reads the whole game, and may store it again
LINE_LENGTH = 2_000
NAME_LENGTH = 64
VALUE_LENGTH = 1_000
NUMBER = 10**12
ACTORS = 200
FIELDS = 200
SKILLS = 100
EFFECTS = 50
GRID_COLUMNS = 52
GRID_ROWS = 99
PLACES = 200
LINKS = 1_000
GAME_BYTES = 1_000_000
LOG_LINES = 200
UNDO_STEPS = 200


def check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Refusal("limit.exceeded", what=Text(f"limit.{what}"), limit=limit)
