"""Hit points and effects."""

from teban.core import GM, Assignment, Effect, Refusal, Text, add_effect, fold, quoted, remove_effect, suggestion
from teban.plugins.initiative.arguments import Arguments, action, find, whole_number
from teban.plugins.initiative.combatant import Combatant, Table

#: Avrae's switches for its attack rolls, which are kept as words on the effect.
_REMARKS = ("adv", "dis", "magical", "silvered")


def signed(field: str, text: str) -> Assignment:
    """With a sign it is a change, and without one a new value."""
    return Assignment(field, "+=" if fold(text).startswith(("+", "-")) else "=", text)


def _amount(t: Table, arguments: Arguments) -> int:
    typed = arguments.rest()
    if not typed:
        raise arguments.misuse("tracker.missing")
    roll = t.throw(typed.lstrip("+＋"))
    # A word such as "fire" is a remark, but a second number or a flag would be silently lost.
    if any(character.isdigit() or character == "-" for character in roll.comment):
        raise arguments.misuse("tracker.leftover", text=roll.comment)
    if t.faces:
        (t.reply if t.private else t.say)("roll.plain", roll=roll.total if t.secret_working else str(roll))
    return roll.total


def change_maximum(t: Table, target: Combatant, maximum: int) -> None:
    if maximum < 1:
        raise Refusal("input.minimum", field=Text("tracker.maximum"), minimum=1)
    if "hp" not in target.maxima:
        # Damage that was dealt before anyone knew the total still counts.
        t.edit(target, [Assignment("hp", "=", f"{maximum + min(target.hp, 0)}/{maximum}")])
        return
    t.require_control(target)
    target.maxima["hp"] = maximum
    words = Text("tracker.maximum_is", who=target, hp=target.hp, maximum=maximum)
    if target.is_secret:
        t.tell([GM, target], words)
    else:
        t.say(words)


def _wound(t: Table, target: Combatant, amount: int) -> None:
    """As in Avrae, a player deals their own damage and healing, but only where the table can see them do it."""
    if not t.controls(target) and (t.private or not any(each.owner == t.user for each in t.actors)):
        raise Refusal("tracker.in_the_open", name=target.name)
    absorbed = min(target.thp, max(-amount, 0))
    if absorbed:
        t.change(target, "thp", target.thp - absorbed)
    t.change(target, "hp", target.hp + amount + absorbed)


@action("hp")
def hit_points(t: Table, arguments: Arguments) -> None:
    modes = ("mod", "set", "max")
    mode = arguments.choice(*modes)
    targets = arguments.targets()
    mode = mode or arguments.choice(*modes)
    is_unsigned = arguments.peek().isdecimal()
    amount = _amount(t, arguments) if arguments or mode in ("mod", "set") else None
    for target in targets:
        if amount is None and mode is None:
            t.do("status", target)
        elif amount is None:
            t.require_control(target)
            t.change(target, "hp", target.maxima.get("hp", target.hp))
        elif mode == "max":
            change_maximum(t, target, amount)
        elif mode == "set":
            full = f"/{target.maxima['hp']}" if "hp" in target.maxima else ""
            t.edit(target, [Assignment("hp", "=", f"{amount}{full}")])
        else:
            _wound(t, target, amount)
    if is_unsigned and mode is None and targets[0].npc and not t.controls(targets[0]):
        t.reply("tracker.healed", name=quoted(targets[0].name), amount=amount)


@action("thp")
def temporary_hit_points(t: Table, arguments: Arguments) -> None:
    targets, amount = arguments.targets(), _amount(t, arguments)
    for target in targets:
        t.edit(target, [Assignment("thp", "=", str(amount if amount >= 0 else max(target.thp + amount, 0)))])


def _effect_named(target: Combatant, typed: str) -> str:
    names, wanted = [effect.name for effect in target.effects], fold(typed)
    found = [name for name in names if fold(name) == wanted] or [name for name in names if wanted in fold(name)]
    if len(found) != 1:
        raise Refusal("tracker.no_effect", name=target.name, text=typed, hint=suggestion(typed, names))
    return found[0]


def _parent(t: Table, typed: str | None) -> tuple[int, str] | None:
    if typed is None:
        return None
    name, bar, effect = typed.replace("｜", "|").partition("|")
    if not bar:
        raise Refusal("tracker.parent")
    bearer = find(t, name.strip())[0]
    return bearer.id, _effect_named(bearer, effect.strip())


def _concentrate(t: Table, target: Combatant, name: str) -> None:
    old, target.concentration = target.concentration, name
    if fold(old) != fold(name) and any(fold(effect.name) == fold(old) for effect in target.effects):
        remove_effect(t, target, old)


@action("effect")
def effect(t: Table, arguments: Arguments) -> None:
    targets, name = arguments.targets(), arguments.word()
    targets += [target for typed in arguments.every("t") for target in find(t, typed)]
    turns = whole_number(arguments.value("dur") or "-1", "-dur")
    until, parent = arguments.value("until"), _parent(t, arguments.value("parent"))
    keeper = find(t, until)[0] if until else None
    remarks = arguments.every("desc") + [f"{flag} {value}" for flag, value in arguments.others("end", "conc")]
    at_end, concentrating = arguments.switch("end"), arguments.switch("conc")
    remarks += [word for word in _REMARKS if arguments.switch(word)] + [t.render(Text("flag.conc"))] * concentrating
    changes = arguments.fields()
    if keeper is not None:
        # The turn that is running is not their next.
        turns = max(turns, 1) + (at_end and keeper in t.view.current)
    for target in dict.fromkeys(targets):
        if concentrating:
            _concentrate(t, target, name)
        added = Effect(name=name, rounds=max(turns, 1) if turns >= 0 else None, parent=parent, note=", ".join(remarks))
        if added.rounds or changes:
            added.turn, added.edge = (keeper or target).id, "end" if at_end else "start"
        add_effect(t, target, added, changes)


@action("re")
def remove_effects(t: Table, arguments: Arguments) -> None:
    targets, typed = arguments.targets(), arguments.rest()
    bearers = [each for each in targets if any(fold(typed) in fold(effect.name) for effect in each.effects)]
    if not bearers and not typed:
        raise Refusal("tracker.no_effects", name=targets[0].name)
    for target in bearers or targets:
        if typed:
            remove_effect(t, target, _effect_named(target, typed))
        while target.effects and not typed:
            remove_effect(t, target, target.effects[0].name)
