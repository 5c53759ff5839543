"""Gathering what was said into at most one message per audience, ending with who is up next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from msgspec.structs import replace

from teban.core.history import Shown
from teban.core.messages import Part, Reply
from teban.core.speech import GM, Line
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.flow.runner import Wait
    from teban.core.session import Session
    from teban.core.table import Table
    from teban.core.view import View

_ROOM = ""
_NOTHING_SHOWN = Shown()


class _Drafts:
    """The parts and mentions for the room and for each person."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.parts: defaultdict[str, list[Part]] = defaultdict(list)
        self.mentions: dict[str, list[str]] = {}

    def people(self, readers: Sequence[str]) -> Collection[str]:
        if GM not in readers:
            return dict.fromkeys(readers)
        seat = readers.index(GM)
        return self.people((*readers[:seat], *self.session.record.gms, *readers[seat + 1 :]))

    def tell(self, reader: str, key: str, **values: object) -> None:
        words = self.session.rulebook.catalogue.render(Text(key, **values), self.session.language)
        self.parts[reader].append(Part(words))


def compose(
    session: Session, lines: list[Line], changed: Table | None, *, commanded: bool, refused: bool
) -> list[Reply]:
    drafts, sender = _Drafts(session), session.person
    parts = drafts.parts
    told: list[str] = []
    for line in lines:
        if line.logged and line.to:
            told += line.to
        if line.sent:
            for reader in (_ROOM,) if line.to is None else drafts.people(line.to):
                parts[reader].append(line.part)
                if line.calls:
                    drafts.mentions.setdefault(reader, []).extend(drafts.people(line.calls))
    # Silence reads as failure, so a sender who was told nothing gets what the room did, or else the prompt or a word.
    hears = sender if commanded and sender and (session.direct or (changed and changed.private)) else _ROOM
    if commanded and sender not in parts:
        parts[hears] = list(parts.get(_ROOM, ()))
    if commanded and changed and hears == _ROOM:
        # Silence in the room would show that the sender was told something in private.
        parts.setdefault(_ROOM, [])
    if changed is not None and changed.rules.name == changed.header.ruleset:
        _add_prompts(changed, drafts)
    if parts.get(hears) == []:
        drafts.tell(hears, "act.done")
    if told:
        _warn_of_absent_readers(drafts, told)
    # Commands are not relayed, so a linked room could make nothing of a bare refusal.
    return _address(
        drafts, own_room_only=refused and commanded and not changed and not any(line.logged for line in lines)
    )


def _digest(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def _add_prompts(t: Table, drafts: _Drafts) -> None:
    """Each audience hears the wait when their own view of it changes, so what they cannot see never stirs them."""
    session, wait, parts = drafts.session, t.wait, drafts.parts
    sender, before, shown = session.person, session.record.shown, {}
    open_prompt, differs = "", False
    if wait is not None:
        open_words = wait.prompt(t.room)
        open_prompt, differs = t.render(open_words), not wait.is_public
        shown[_ROOM] = _prompt(t, drafts, wait, _ROOM, open_prompt, drafts.people(wait.named(open_words)))
    briefings = t.rules.briefing.functions
    people: Collection[str] = [sender] if sender and sender in parts else []
    if differs or briefings:
        people = drafts.people((*people, *session.record.gms, *[actor.owner for actor in t.actors if actor.owner]))
    for person in people:
        now = _NOTHING_SHOWN
        if briefings and (briefing := "\n".join(map(t.render, t.rules.briefing.collect(t, t.view_of(person))))):
            now = Shown(briefing=_digest(briefing))
            if now.briefing != before.get(person, _NOTHING_SHOWN).briefing:
                parts[person].append(Part(briefing))
        if wait is not None:
            words = wait.prompt(t.view_of(person)) if differs else open_words
            if words is not open_words and (prompt := t.render(words)) != open_prompt:
                called = [person] if person in drafts.people(wait.readers) else []
                now = replace(_prompt(t, drafts, wait, person, prompt, called), briefing=now.briefing)
            elif person == sender and t.private and open_prompt and _is_answered(t, drafts, person):
                parts[person].append(Part(open_prompt))
                drafts.mentions[person] = []
        if now is not _NOTHING_SHOWN:
            shown[person] = now
    session.record.shown = shown


def _prompt(t: Table, drafts: _Drafts, wait: Wait, reader: str, prompt: str, called: Collection[str]) -> Shown:
    """Give a reader their own wording of the wait, if it is new to them or they are being answered anyway."""
    session = drafts.session
    last = session.record.shown.get(reader, _NOTHING_SHOWN)
    digest, keys, mentions = _digest(prompt), [], []
    for person in called:
        keys.append(key := f"{wait.name} {person}")
        if key not in last.called and person != session.person:
            mentions.append(person)
    if prompt and (digest != last.prompt or _is_answered(t, drafts, reader)):
        drafts.parts[reader].append(Part(prompt))
        drafts.mentions[reader] = mentions
    return Shown(digest, called=tuple(keys))


def _is_answered(t: Table, drafts: _Drafts, reader: str) -> bool:
    """Whether a reader is being sent something that a prompt should follow. A question just put to them ends it."""
    if reader not in drafts.parts:
        return False
    hears = reader == (t.session.person if t.private else _ROOM)
    return not (t.flow.asked_aside and hears and drafts.parts[reader] and _asks_sender(t, t.view_of(reader or None)))


def _asks_sender(t: Table, view: View) -> bool:
    asides = [aside for aside in t.flow.asides if aside.id in t.flow.asked_aside]
    return any(set(aside.readers) & set(t.session.sender_as_readers) and aside.is_known(view) for aside in asides)


def _warn_of_absent_readers(drafts: _Drafts, told: list[str]) -> None:
    """Someone who has left is told nothing, and the GM learns that they missed something."""
    session = drafts.session
    for person in dict.fromkeys(told):
        if person != GM and session.address_of(person) is None:
            for gm in session.record.gms:
                drafts.tell(gm, "user.undeliverable", name=session.name_of(person))


def _mentioned(drafts: _Drafts, reader: str) -> tuple[str, ...]:
    called = drafts.mentions.get(reader)
    return tuple([member.user for member in map(drafts.session.present, called) if member]) if called else ()


def _address(drafts: _Drafts, *, own_room_only: bool) -> list[Reply]:
    session, replies = drafts.session, []
    message = session.message
    if parts := drafts.parts.pop(_ROOM, None):
        mentions = _mentioned(drafts, _ROOM)
        for room in session.rooms:
            if message is not None and message.room == room.id:
                replies.append(Reply(to=room.id, parts=parts, mentions=mentions, thread=message.thread))
            elif not own_room_only:
                replies.append(Reply(to=room.id, parts=parts, mentions=mentions))
    for reader, parts in drafts.parts.items():
        if not parts:
            continue
        if message is not None and reader == session.person and session.direct:
            replies.append(Reply(to=message.sender, parts=parts, private=True, thread=message.thread))
        elif user := session.address_of(reader):
            titled = _titled(session, user, parts)
            replies.append(Reply(to=user, parts=titled, private=True, mentions=_mentioned(drafts, reader)))
    if session.pinned is not None:
        replies += [Reply(to=room.id, parts=session.pinned, kind="status") for room in session.rooms]
    return replies


def _titled(session: Session, user: str, parts: list[Part]) -> list[Part]:
    """Someone who sits at several tables is told which one is speaking."""
    tables = session.engine.rooms.tables_of(user)
    title = tables.get(session.table_id or 0) if len(tables) > 1 else None
    return [Part(f"[{title}]"), *parts] if title is not None else parts
