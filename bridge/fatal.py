import shutil
import sys
from pathlib import Path

_SPARE_BYTES = 100_000


class Fatal(Exception):
    """The bot cannot go on until its operator acts. The message is one line that says what to do."""


def if_full(folder: Path) -> str:
    """The end of an error's line. SQLite calls it an I/O error when it has no room to open a database."""
    return f"; the disk of {folder} is full" if shutil.disk_usage(folder).free < _SPARE_BYTES else ""


def report(error: BaseException) -> int:
    """Tell the operator, and return the exit code."""
    print("teban:", *str(error).split(), file=sys.stderr)
    return 1
