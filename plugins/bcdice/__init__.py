"""Every BCDice game system, by running BCDice itself."""

import argparse
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from teban.core import Extension, Refusal, Rest, Table, dice, fold
from teban.plugins.bcdice import roller
from teban.plugins.bcdice.child import Child
from teban.plugins.bcdice.package import VERSION, InstallError, Package, System, default_folder

_MOST_LISTED = 20
_MOST_SEARCHES = 20  # in one message
_OPENING = 40
_OFF = ("off", "none", "オフ", "なし", "解除")

extension = Extension("bcdice", folder=Path(__file__).parent)


@cache
def runtime(folder: Path) -> tuple[Package, Child]:
    """One child serves every table."""
    return Package(folder), Child(folder)


def _chosen(t: Table) -> str | None:
    return t.shelf("bcdice", str).get("system")


def _installed() -> tuple[Package, Child]:
    package, child = runtime(default_folder())
    if not package.systems:
        raise Refusal("bcdice.not_installed")
    return package, child


@extension.dice
def roll_with_system(t: Table, text: str) -> dice.Roll | None:
    chosen = _chosen(t)
    if chosen is None:
        return None
    package, child = runtime(default_folder())
    if chosen in package.systems:
        current = package.systems[chosen]
        # In a few systems the `!` is part of the command: VisionConnect's `!VC` is not its `VC`.
        if current.opening.match(fold(t.line[:_OPENING])) and fold(t.line[:2]) == fold(f"!{text[:1]}"):
            text = f"!{text}"
        return roller.roll(t, child, current, text)
    if dice.parse(text):  # our own dice could give another answer than this system's
        raise Refusal("bcdice.missing", id=chosen)
    return None


def _system_help(t: Table) -> None:
    chosen = _chosen(t)
    if chosen and (current := _installed()[0].systems.get(chosen)):
        t.reply("bcdice.help", name=current.name, id=current.id, help=current.help.strip())


@extension.command("システム", "ダイスボット", example="!system Cthulhu7th", more_help=_system_help)
def system(t: Table, name: Rest = "") -> None:
    """Choose this table's BCDice game system, search by part of a name, or go back to plain dice with !system off."""
    if fold(name) in _OFF:
        _choose(t, None)
        return
    package, child = _installed()
    if not name:
        current = package.systems.get(_chosen(t) or "")
        if current:
            t.reply("bcdice.current", name=current.name, id=current.id)
        else:
            t.reply("bcdice.no_system", count=len(package.systems))
        return
    t.exert(1 / _MOST_SEARCHES)
    if named := package.named(name):
        _choose(t, named)
        child.warm_up(named.id)
    else:
        _list(t, name, package.search(name))


def _choose(t: Table, chosen: System | None) -> None:
    if not t.in_charge:
        raise Refusal("bcdice.not_in_charge")
    if chosen is None:
        t.shelf("bcdice", str).delete("system")
        t.say("bcdice.off")
    else:
        t.shelf("bcdice", str).set("system", chosen.id)
        t.say("bcdice.chosen", name=chosen.name, id=chosen.id)


def _list(t: Table, query: str, found: list[System]) -> None:
    if not found:
        raise Refusal("bcdice.no_match", text=query[:60])
    t.reply("bcdice.found", example=found[0].id)
    for each in found[:_MOST_LISTED]:
        t.reply("bcdice.row", name=each.name, id=each.id)
    if len(found) > _MOST_LISTED:
        t.reply("bcdice.more", count=len(found) - _MOST_LISTED)


@extension.subcommand("bcdice")
def install(arguments: Sequence[str]) -> int:
    """Install BCDice's game systems, for !system."""
    parser = argparse.ArgumentParser(prog="teban bcdice", description=install.__doc__)
    parser.add_argument("action", choices=["install"], help=f"fetch bcdice {VERSION} with npm")
    parser.parse_args(arguments)
    package = Package(default_folder())
    try:
        package.install()
    except InstallError as error:
        print(error, file=sys.stderr)
        return 1
    print(f"Installed {len(package.systems)} game systems in {package.folder}. Try !system Cthulhu7th in a room.")
    return 0
