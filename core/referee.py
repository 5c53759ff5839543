"""Running a message's commands one by one, each all or nothing."""

import sqlite3
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from teban.core import limits, link, saving
from teban.core.dispatch import Dispatch
from teban.core.errors import Refusal, StorageError, log_fault
from teban.core.history import encode
from teban.core.journal import Entry
from teban.core.messages import Message, Outcome, Reply
from teban.core.replies import compose
from teban.core.session import Session
from teban.core.speech import Line
from teban.core.table import Table
from teban.core.text import Text
from teban.grammar.commands import PREFIXES

_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
_STORAGE_ERRORS = (sqlite3.OperationalError, StorageError)
#: Past this, a message is a paste, and only its lines with the prefix are looked at, up to as many again.
_TALK_LINES = 500


def _after_line(lines: list[str], number: int) -> str:
    return "\n".join(lines[number + 1 :])


class Referee:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._lines: list[Line] = []
        self._commands = 0
        self._attempts = 0
        self._refused = False
        self._fault: Exception | None = None
        #: The table as the last command that changed it left it.
        self._changed: Table | None = None
        session.database.execute("SAVEPOINT message")

    def hear(self, message: Message) -> Outcome | None:
        """None if it was only talk, and nothing was written."""
        session, talk = self._session, []
        tables: list[Table] = []
        # JSON can carry half of a surrogate pair, which nothing downstream can store or send.
        lines = message.text.encode(errors="replace").decode().splitlines()
        for number, typed in enumerate(lines):
            line = typed.strip().strip(_INVISIBLE).strip()
            is_pasted = number >= _TALK_LINES and (len(tables) >= 2 * _TALK_LINES or not line.startswith(PREFIXES))
            if message.emote or not line or is_pasted:
                talk.append(typed)
                continue
            t = Table(session, line)
            tables.append(t)
            dispatch = Dispatch(t, partial(_after_line, lines, number))
            if not self._attempt(t, dispatch.run):
                talk.append(typed)
            if dispatch.exposed:
                self._notify(t, Text("act.exposed"))
            if dispatch.took_rest:
                break
            if self._refused:
                if any(later.lstrip().startswith(PREFIXES) for later in lines[number + 1 :]):
                    self._notify(t, Text("act.rest_not_run"))
                break
        said = "\n".join(talk).strip()
        recorded = bool(said) and self._record_talk(message, said)
        relayed = link.relay(session, message, said)
        if self._changed is not None and self._changed is not tables[-1]:
            self._changed.refresh()
        outcome = self._outcome() if self._commands or recorded or relayed else None
        session.database.execute("RELEASE message")
        # A table and its parts refer to one another. Left to the cycle collector, they cost a sixth of a command.
        for t in tables:
            vars(t).clear()
        return outcome

    def act(self, action: Callable[[Table], None]) -> Outcome:
        """Run something that nobody typed, such as an alarm."""
        t = Table(self._session)

        def run() -> bool:
            action(t)
            return True

        self._attempt(t, run)
        outcome = self._outcome()
        self._session.database.execute("RELEASE message")
        return outcome

    def _outcome(self) -> Outcome:
        session = self._session
        try:
            replies = self._compose()
        except _STORAGE_ERRORS:
            raise
        except Exception as error:
            # Wording the prompts runs the ruleset too, and a message that cannot be answered must change nothing.
            session.database.roll_back_to("message")
            session.reload()
            session.pinned, self._changed, self._lines = None, None, []
            self._refuse(Table(session), error)
            replies = self._compose()
        session.history.save()
        return Outcome(tuple(replies), self._refused, self._fault)

    def _compose(self) -> list[Reply]:
        commanded = self._commands > 0 and self._session.person is not None
        return compose(self._session, self._lines, self._changed, commanded=commanded, refused=self._refused)

    def _attempt(self, t: Table, run: Callable[[], bool]) -> bool:
        session = self._session
        record, header, stored, pinned = replace(session.record), session.header, session.stored, session.pinned
        # Ahead of its first line, the message has nothing to lose. Releasing its savepoint releases these too.
        if self._attempts:
            session.database.execute("SAVEPOINT line")
        self._attempts += 1
        try:
            if not run():
                self._hand_back(t)
                return False
            limits.check(self._commands + 1, limits.COMMANDS_PER_MESSAGE, "commands")
            self._commit(t)
        except _STORAGE_ERRORS:
            raise
        except Exception as error:
            session.database.roll_back_to("line" if self._attempts > 1 else "message")
            session.restore(record, header, stored)
            session.pinned = pinned
            self._refuse(t, error)
        self._commands += 1
        return True

    def _hand_back(self, t: Table) -> None:
        session = self._session
        if t.has_loaded and encode(t.game) == session.stored:
            session.engine.recent.keep(session.table_id, session.rulebook, session.stored, t.game)

    def _refuse(self, t: Table, error: Exception) -> None:
        self._refused = True
        if isinstance(error, Refusal):
            text, private = error.text, error.private
        else:
            log_fault("A command", error)
            text, private, self._fault = Text("act.fault"), False, error
        t.private |= private or t.user is None
        self._notify(t, text)

    def _notify(self, t: Table, text: Text) -> None:
        t.reply(text)
        self._lines.append(t.speech.lines[-1])

    def _commit(self, t: Table) -> None:
        session, record = self._session, self._session.record
        if t.has_loaded and not t.rewound:
            t.flow.settle()
        changed = t.rewound or self._differs(t)
        if not changed:
            self._hand_back(t)
        else:
            if t.rules.name == t.header.ruleset:
                for after in t.rulebook.after:
                    after(t)
            if not t.rewound:
                self._snapshot(t)
            self._changed = t
        if len(t.faces) > t.unseen_faces or t.revealed:
            record.locked = record.head
        self._lines += t.speech.lines
        logged, length = [], 0
        for line in t.speech.lines:
            length += len(line.part.text)
            if line.logged:
                logged.append((line.to, line.part.text))
        session.effort += length / limits.REPLY_LENGTH_PER_MESSAGE
        if t.has_loaded and session.stored:
            session.effort += len(session.stored) / limits.GAME_BYTES_PER_MESSAGE
        if session.table_id is not None and (changed or logged or t.faces):
            name = session.name_of(t.user) if t.user else ""
            entry = Entry(t.user, name, public=not t.private, faces=t.faces, lines=logged)
            session.journal.add(record, entry, session.now, None)

    def _differs(self, t: Table) -> bool:
        session = self._session
        if t.header != session.header:
            return True
        if not t.has_loaded:
            return False
        # Most commands move the procedure on, which shows without encoding the whole game.
        return encode(t.game.stack) not in (session.stored or b"") or encode(t.game) != session.stored

    def _snapshot(self, t: Table) -> None:
        session, game = self._session, t.game
        t.flow.drop_lapsed_asides()
        stored = encode(game)
        verified = saving.verify(t.rulebook, stored)
        header = replace(
            t.header,
            version=t.rules.version,
            started=game.started,
            asking=bool(game.asides or (game.stack and game.stack[-1].node in t.rulebook.questions)),
            author=t.user,
            lasting=t.lasting,
            typed="" if t.private else t.line[: limits.NAME_LENGTH * 2],
        )
        session.history.push(header, stored)
        session.header, session.stored = header, stored
        session.engine.recent.keep(session.table_id, session.rulebook, stored, verified)

    def _record_talk(self, message: Message, said: str) -> bool:
        session = self._session
        if session.direct or not session.header.started or session.person is None:
            return False
        entry = Entry(session.person, session.name_of(session.person), said, public=True, emote=message.emote)
        session.journal.add(session.record, entry, session.now, message.id, talk=True)
        return True
