"""One game at a scripted table, with every line watched for faults."""

import signal
import threading
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from random import Random

import msgspec

from teban.bridge.kit.check.findings import Finding, Kind, Line, Suspicion
from teban.bridge.kit.check.secrets import Secrets
from teban.bridge.kit.check.subject import Subject
from teban.bridge.kit.check.suspicions import suspicions
from teban.core import Turns
from teban.core.flow.nodes import Repeat
from teban.core.flow.question import Question
from teban.core.host import Host
from teban.core.messages import Outcome
from teban.core.script import MODERATOR, ScriptedTable
from teban.core.table import Table
from teban.core.testing.table import EPOCH

SKIP = f"{MODERATOR}: !next"
_SKIPS = 25
_CPU_SECONDS = 2


def _time_is_up(*_: object) -> None:
    raise TimeoutError("the command seems never to end")


@contextmanager
def _watchdog(seconds: float) -> Iterator[None]:
    """Break an endless loop, where the system has a timer for it."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGVTALRM, _time_is_up)
    # It rings again, since an exception that lands in a finaliser or a garbage collector's callback is dropped.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _position(t: Table) -> object:
    """Where play stands. None where staying there may be right: nobody can act, or only one has turns to take."""
    wait = t.wait
    if wait is None or isinstance(wait.node, Repeat):
        return None
    if isinstance(wait.node, Turns) and len(wait.actors) == sum(actor.can_act() for actor in t.actors):
        return None
    return wait.name, [actor.id for actor in wait.actors], [frame.lap for frame in t.game.stack if frame.lap]


class Trial:
    def __init__(
        self,
        subject: Subject,
        random: Random | None = None,
        *,
        host: Host | None = None,
        reload: Callable[[Host], Host] = lambda host: host,
    ) -> None:
        self._subject = subject
        self._random = random
        self._planned: deque[int] = deque()
        self._rolled: list[int] = []
        self._secrets = Secrets()
        self.table = ScriptedTable(host=host or subject.host, faces=self._face, clock=lambda: EPOCH, reload=reload)
        self._execute = self.table.engine.database.execute
        self.script: list[Line] = []
        self.findings: list[Finding] = []
        self._outcome = Outcome()
        self.accepted = 0
        #: The processor time that one line may take.
        self.patience: float = _CPU_SECONDS
        #: The plugin hangs, or fails even when the table is only looked at, so the game cannot go on.
        self.broken = False
        #: The table as the last line left it.
        self.t = self._before = self.table.peek()
        self._basis: object = None

    def _face(self, sides: int) -> int:
        """A shortened script may roll other dice than the whole did, so its faces are made to fit."""
        if self._planned:
            self._rolled.append((self._planned.popleft() - 1) % sides + 1)
        else:
            self._rolled.append(self._random.randint(1, sides) if self._random else len(self._rolled) % sides + 1)
        return self._rolled[-1]

    def _find(self, kind: Kind, cause: str, detail: str, *, hangs: bool = False) -> None:
        if all(finding.identity != (kind, cause) for finding in self.findings):
            self.findings.append(Finding(kind, cause, detail, self.script.copy(), hangs=hangs))
        self.broken |= hangs

    def _run(self, text: str, faces: Iterable[int]) -> Outcome:
        self._planned, self._rolled = deque(faces), []
        with _watchdog(self.patience):
            try:
                return self.table.run(text)
            except Exception as error:
                return Outcome(refused=True, fault=error)

    def otherwise(self, ending: Iterable[str]) -> Outcome:
        """What the last reply would have been, had these lines been typed in place of the last."""
        last, outcome = self.script[-1], Outcome()
        self._go_back()
        for text in ending:
            outcome = self._run(text, last.faces)
        self._go_back()
        self._run(*last)
        return outcome

    def _go_back(self) -> None:
        self.table.engine.database.roll_back_to("line")
        self.table.forget_members()

    def play(self, text: str, faces: Iterable[int] = ()) -> Outcome:
        # The savepoint lets `otherwise` go back to before this line.
        if self.script:
            self._execute("RELEASE line")
        self._execute("SAVEPOINT line")
        self._subject.wording.misses.clear()
        outcome = self._run(text, faces)
        self.script.append(Line(text, tuple(self._rolled)))
        if outcome.fault is not None:
            self._blame(outcome.fault)
        elif outcome.refused and text == SKIP and self.t.wait is not None:
            reason = " ".join(reply.text.partition("\n")[0] for reply in outcome.replies)
            self._find("dead end", self.t.wait.name, f"the GM cannot get past {self.t.wait.name}: {reason}")
        for key, detail in self._subject.wording.misses.items():
            self._find("translation", key, detail)
        self._outcome, self._before = outcome, self.t
        self.accepted += not outcome.refused
        with self.guarded():
            t = self.table.peek()
            if (t.session.stored, t.header, t.language, t.gms, t.rulebook) != self._basis:
                self._basis, self.t = (t.session.stored, t.header, t.language, t.gms, t.rulebook), t
            for cause, detail in self._secrets.leaks(self.t, text, outcome):
                self._find("secret", cause, detail)
        return outcome

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Looking at the table runs the plugin's hooks too, as anyone's `!status` would."""
        try:
            yield
        except Exception as error:
            self.broken = True
            self.script.append(Line("gm (dm): !status"))
            self._blame(error)
            self.script.pop()

    def _blame(self, error: Exception) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        words = f"{type(error).__name__}: {error}"
        if isinstance(error, msgspec.MsgspecError) or frames[-1].name in ("_differs", "_snapshot"):
            cause = "".join([c for c in str(error) if not c.isdigit()])
            self._find("reload", cause, f"the game could not be saved and loaded again. {words}")
            return
        frames = traceback.StackSummary.from_list([frame for frame in frames if frame.filename != __file__])
        own = [frame for frame in frames if self._subject.owns(frame.filename)]
        shown = [*own, *([] if frames[-1] in own else frames[-1:])]
        place = (own or frames)[-1]
        cause = f"{type(error).__name__} {place.filename} {place.lineno}"
        where = [f"  {frame.filename}:{frame.lineno} in {frame.name}: {frame.line}" for frame in shown]
        hangs = isinstance(error, TimeoutError)
        self._find("exception", "hang" if hangs else cause, "\n".join([words, *where]), hangs=hangs)

    def try_to_move_on(self) -> None:
        """The GM can skip any wait, so one that is still there after many tries is a dead end."""
        start, length, met = _position(self.t), len(self.script), Counter[str]()
        while start is not None and not self.broken and met.total() < _SKIPS * 4 and not self.play(SKIP).refused:
            position, wait = _position(self.t), self.t.wait
            # Questions can lead round in a circle, so a chain of them is followed to its end.
            if wait is None or (position != start and not isinstance(wait.node, Question)):
                return
            met[repr(position)] += 1
            if met[repr(position)] == _SKIPS:
                del self.script[length + 2 * len(met) :]
                detail = f"play is still at {wait.name}, with the same characters, after {_SKIPS} times !next"
                self._find("dead end", wait.name, detail)
                return

    def suspicions(self) -> Iterator[Suspicion]:
        typed = self.script[-1].text
        return (
            iter(()) if self.broken or typed.startswith("@") else suspicions(self._before, self.t, typed, self._outcome)
        )
