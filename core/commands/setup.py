"""The table's ruleset, language and options."""

from typing import Literal

from teban.core import settings
from teban.core.command import Rest
from teban.core.commands.seats import seat
from teban.core.errors import Refusal
from teban.core.fields import Sight
from teban.core.names import suggestion
from teban.core.plugin import Extension, Ruleset
from teban.core.scenario import load_scenario
from teban.core.speech import GM
from teban.core.table import Table
from teban.core.text import Language, Text
from teban.core.values import Slot, as_boolean
from teban.grammar.commands import Assignment, fold, parse_arguments

extension = Extension("setup")


def _require_charge(t: Table, name: str) -> None:
    t.require_charge(t.title_of(name))


def _title(t: Table, rules: Ruleset) -> str:
    rulebook = t.session.engine.host.rulebook(rules.name)
    return (rulebook and rulebook.catalogue.find("title", t.language)) or rules.name


def _find_ruleset(t: Table, typed: str) -> Ruleset | None:
    installed = t.session.engine.host.rulesets
    for rules in installed.values():
        if fold(typed) in map(fold, (rules.name, *rules.aliases)):
            return rules
    if as_boolean(typed) is False:
        return None
    for rules in installed.values():
        if fold(typed) == fold(_title(t, rules)):
            return rules
    raise Refusal("ruleset.unknown", text=typed, hint=suggestion(typed, installed))


@extension.command("ルール", "ルールセット", "rulesets", example="!ruleset laurentia")
def ruleset(t: Table, name: str = "", confirm: Literal["yes"] | None = None) -> None:
    """List the rulesets. The GM enables one by name, or "off"; a moderator who does takes a vacant GM seat."""
    if not name:
        for installed in t.session.engine.host.rulesets.values():
            mark = "▶" if installed.name == t.header.ruleset else "•"
            t.reply("ruleset.row", mark=mark, name=installed.name, title=_title(t, installed))
        t.reply("ruleset.how")
        return
    _require_charge(t, "ruleset")
    rules = _find_ruleset(t, name)
    wanted = rules.name if rules else ""
    if not t.gms and t.user is not None and (rules or t.header.ruleset):
        seat(t, t.user)
    if wanted == t.header.ruleset:
        t.reply("ruleset.unchanged" if rules else "now.no_ruleset", name=wanted)
    elif confirm or not t.header.ruleset or not settings.has_game(t):
        _enable(t, rules)
    else:
        t.session.require_ruleset()
        t.ask(GM, discard_game, name=wanted or "off")


@extension.question(default="no", aside=True)
def discard_game(t: Table, answer: bool, /, *, name: str) -> None:
    """That discards this table's characters, map and game. Go ahead?"""
    if answer:
        _enable(t, _find_ruleset(t, name))
    else:
        t.reply("ruleset.kept")


def _enable(t: Table, rules: Ruleset | None) -> None:
    settings.start_afresh(t, rules)
    if rules is None:
        t.say("ruleset.off")
    else:
        t.say("ruleset.on_sample" if rules.sample(t.language) else "ruleset.on", title=_title(t, rules))


@extension.command("デモ", gm=True, example="!demo")
def demo(t: Table) -> None:
    """Load the ruleset's sample scenario."""
    if t.rules.sample(t.language) is None:
        raise Refusal("demo.none" if t.header.ruleset else "now.no_ruleset")
    if settings.has_game(t):
        t.ask(GM, replace_with_demo)
    else:
        replace_with_demo(t, True)


@extension.question(default="no", aside=True)
def replace_with_demo(t: Table, answer: bool, /) -> None:
    """The sample replaces this table's characters, map and game. Go ahead?"""
    if answer:
        settings.start_afresh(t, t.rules)
        load_scenario(t, t.rules.sample(t.language) or "")
    else:
        t.reply("ruleset.kept")


@extension.command("言語", "language", example="!lang ja")
def lang(t: Table, language: Language | None = None) -> None:
    """Show or set the table's language."""
    if language is None:
        t.reply("lang.current")
        return
    _require_charge(t, "lang")
    t.session.record.language = language
    t.refresh()
    t.say("lang.current")


@extension.command("設定", "オプション", "options", example="!option diagonals yes")
def option(t: Table, setting: Rest = "") -> None:
    """List the table's options, show one, or set one: NAME VALUE."""
    arguments = parse_arguments(setting)
    if not arguments:
        for slot in t.rulebook.options.values():
            _show(t, slot)
        t.reply("option.how")
        return
    first = arguments[0]
    if isinstance(first, Assignment):
        name, value = (
            first.field,
            first.value if len(arguments) == 1 else setting.replace("＝", "=", 1).split("=", 1)[1],
        )
    elif len(arguments) == 1:
        _show(t, settings.find_option(t, first.text))
        return
    else:
        second = arguments[1]
        quoted = len(arguments) == 2 and not isinstance(second, Assignment)
        name, value = first.text, second[0] if quoted else setting[second.start :]
    _require_charge(t, "option")
    slot = settings.set_option(t, name, value.strip())
    text = Text("option.set", name=slot.label(t), value=slot.show(t, settings.option_value(t, slot)))
    t.speech.add((GM,) if slot.field.seen >= Sight.GM else None, text)


def _show(t: Table, slot: Slot) -> None:
    known = t.view.gm or slot.field.seen < Sight.GM
    value = slot.show(t, settings.option_value(t, slot)) if known else Text("option.secret")
    about = t.catalogue.find(f"about.{slot.name}", t.language)
    t.reply("option.row_about" if about else "option.row", name=slot.label(t), value=value, about=about)
