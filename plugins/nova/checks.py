"""A card check: suits, the 達成値, the wait for interrupts and reactions, and then what it does."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Final

from teban.core import GM, Procedure, Refusal, Sight, Text, Window, fold, word_for
from teban.core.cards import playing_cards
from teban.plugins.nova.cast import Cast, Options, Table, deck, is_unseen, rules
from teban.plugins.nova.plays import Play, is_known
from teban.plugins.nova.records import Check, Kind
from teban.plugins.nova.skills import ABILITIES, Technique
from teban.plugins.nova.turn import earn_squares, require_action, take_major, take_minor

INTERRUPT: Final = "interrupt"
REACTION: Final = "reaction"
_ACE, _FLAT_ACE, _COURT = 11, 21, 10

Outcome = Callable[[Table, Cast, Check], None]
_OUTCOMES: dict[Kind, Outcome] = {}


def outcome(*kinds: Kind) -> Callable[[Outcome], Outcome]:
    """Declare what a kind of check does once it stands."""

    def register(function: Outcome) -> Outcome:
        _OUTCOMES.update(dict.fromkeys(kinds, function))
        return function

    return register


def pips(card: str) -> int:
    rank = playing_cards.rank(card)
    return _ACE if rank == "A" else int(rank) if rank.isdigit() else _COURT


def takes(skill: Technique, card: str) -> bool:
    return not skill.suits or playing_cards.suit(card) in skill.suits


def shown(card: str, face: str) -> str:
    return card if card == face else f"{card}={face}"


def new_check(kind: Kind, me: Cast, play: Play, *, action: str = "", bonus: int = 0) -> Check:
    return Check(kind, me.id, play.skills, play.card, play.face, play.bonus + bonus, action)


def open_check(t: Table) -> Check | None:
    """The innermost check that can still be answered."""
    return next(iter(t.locals(Check)), None)


def require_timing(t: Table, skill: Technique, *timings: str) -> None:
    if skill.timing and skill.timing not in timings:
        raise Refusal("check.timing", skill=skill.name, timing=word_for(t, skill.timing))


def attempt(t: Table, me: Cast, check: Check, *timings: str) -> None:
    """Play the card, with skills of these timings or of none. One that is off-suit needs confirming."""
    skills = [me.technique(name) for name in check.skills]
    if check.action:
        require_action(t, me, check.action)
    for skill in skills:
        require_timing(t, skill, *timings)
        if skill.stage_only and me.backstage:
            raise Refusal("check.stage_only", skill=skill.name)
    deck.require(t, me, check.card)
    misfit = next((skill for skill in skills if not takes(skill, check.face)), None)
    if misfit is None:
        _play(t, me, check)
    else:
        check.off_suit = True
        t.ask(me, off_suit, check=check, card=check.face, skill=misfit.name, suits=misfit.suits, moment=_moment(t, me))
        if me.owner not in (None, t.user):
            t.reply("check.confirm_for", name=me.name, skill=misfit.name, suits=misfit.suits)


def _moment(t: Table, me: Cast) -> str:
    """What a play was judged against. The RL can change any of it before the answer comes."""
    return f"{t.wait and t.wait.id} {me.at} {me.turn.begun} {t.spent(me)}"


def _is_same_moment(t: Table, me: Cast, *, moment: str, **context: object) -> bool:
    return _moment(t, me) == moment


@rules.question(default="no", aside=True, needed=_is_same_moment)
def off_suit(
    t: Table, me: Cast, answer: bool, /, *, check: Check, card: str, skill: str, suits: str, moment: str
) -> None:
    """{card} is off-suit: {skill} takes only {suits}. Play it anyway, and fail?"""
    if answer:
        _play(t, me, check)
    else:
        t.reply("check.kept")


def _play(t: Table, me: Cast, check: Check) -> None:
    deck.discard(t, me, check.card)
    if check.action == "minor":
        take_minor(t, me)
    elif check.action:
        take_major(t, me, check.action)
    if check.kind == "appear":
        me.turn.begun = True
    if check.kind in (INTERRUPT, REACTION) and check.against is None:
        _answer(t, me, check)
    check.support, me.support = me.support, 0
    _announce(t, me, check)
    if check.kind != "research":  # which cannot be undone
        _point_out_typos(t, me, check.skills)
    t.begin(CHECKING, check)


def _point_out_typos(t: Table, me: Cast, typed: list[str]) -> None:
    """Any name is a skill, so a misspelt one would lose its squares, its bonus or its range without a word."""
    for name in [name for name in typed if not is_known(me, name)]:
        on_record = [skill.name for skill in me.skills if t.view.sight(me) >= Sight.SHEET]
        known = {fold(each): each for each in ("athletics", "drive", *on_record) if ":" not in fold(each)}
        for close in get_close_matches(fold(name), known, n=1, cutoff=0.8):
            t.reply("check.near_miss", skill=name, known=known[close])


def _announce(t: Table, me: Cast, check: Check) -> None:
    """A guest's numbers are the RL's, and what someone hidden does to another is seen, though not who does it."""
    card, key = shown(check.card, check.face), f"play_card.{check.kind}"
    working = Text("check.off_suit", card=card) if check.off_suit else _score(t, me, check)
    defenders = [t.actor(defender) for defender in check.defenders]
    is_seen = not is_unseen(t, me, *defenders) or check.kind == INTERRUPT
    values = {
        "combo": Text("check.combo", skills="+".join(check.skills)) if check.skills else "",
        "place": check.subject if check.kind == "appear" else "",
        "targets": [t.room.name(defender) if is_seen else defender for defender in defenders],
    }
    in_short = is_seen and t.room.sight(me) < Sight.SHEET and not check.off_suit
    public = Text("working.total", card=card, total=check.total) if in_short else working
    t.say(key, who=t.room.name(me) if is_seen else me, working=public, **values)
    if in_short:
        t.tell([GM, me], key, who=me, working=working, **values)


def _answer(t: Table, me: Cast, check: Check) -> None:
    """Each cast interrupts a check once, and reacts to it once."""
    answered = t.local(Check)
    if check.kind == REACTION:
        answered.reactions[me.id] = None
    else:
        answered.interrupters.append(me.id)
    if t.during(INTERRUPT):
        t.finish(me)


def _score(t: Table, me: Cast, check: Check) -> str:
    """Card plus ability plus bonuses, or a flat 21 for an ace; capped; and then others' support. Gives the working."""
    ability, cap = ABILITIES[playing_cards.suit(check.face)], t.options(Options).cap
    bonus = check.bonus + sum(me.technique(name).bonus for name in check.skills)
    own = pips(check.face) + getattr(me, ability) + bonus
    card = shown(check.card, check.face) + ("" if check.face[-1].isdigit() else f" {pips(check.face)}")
    extra = f" {'+' if bonus > 0 else '−'} {abs(bonus)}" if bonus else ""
    label = word_for(t, ability, "field")
    steps = [Text("working.sum", card=card, ability=label, value=getattr(me, ability), bonus=extra, total=own)]
    if playing_cards.rank(check.face) == "A" and own < _FLAT_ACE:
        own = _FLAT_ACE
        steps.append(Text("working.ace", total=own))
    if own > cap:
        own = cap
        steps.append(Text("working.cap", total=own))
    check.own = own
    if check.support:
        steps.append(Text("working.support", amount=f"{check.support:+}", total=check.total))
    return "".join(map(t.render, steps))


def may_cut_in(t: Table, cast: Cast, actor: Cast) -> bool:
    """Nobody backstage reaches what happens on stage."""
    return cast is not actor and (actor.backstage or not cast.backstage) and t.room.sees(actor)


def _may_answer(t: Table, cast: Cast) -> bool:
    check = t.local(Check)
    return check.stands and cast.id not in check.interrupters and may_cut_in(t, cast, t.actor(check.cast))


def _is_ready(t: Table, cast: Cast) -> bool:
    """The rules open 登場判定, 表舞台判定 and interrupts to an interrupt. Other checks wait only for a `!hold`."""
    check, timings = t.local(Check), {skill.timing for skill in cast.skills}
    is_open = check.kind in ("appear", "attack", INTERRUPT) or check.action == "major"
    return is_open and not cast.lurks and ("support" in timings or (INTERRUPT in timings and bool(deck.hand(t, cast))))


def must_react(t: Table, cast: Cast) -> bool:
    check = t.local(Check)
    return check.stands and cast.id in check.defenders and cast.id not in check.reactions and not check.aside


def conclude(t: Table) -> None:
    check = t.local(Check)
    me = t.actor(check.cast)
    if check.stands and me in t.actors:
        apply(t, me, check)
    elif check.against is not None:
        _OUTCOMES[REACTION](t, me, check)
    elif check.kind == "appear" and me.at:
        t.say("entry.stays", who=me, place=me.at)


def apply(t: Table, me: Cast, check: Check) -> None:
    _OUTCOMES[check.kind](t, me, check)
    earn_squares(t, me, check)
    if check.action in ("major", "check") and not check.defenders:
        me.turn.major = check


CHECKING = rules.procedure(
    Procedure(
        "checking",
        Window(INTERRUPT, who=_may_answer, waits=_is_ready),
        Window(REACTION, who=must_react),
        conclude,
        locals=Check,
    )
)
