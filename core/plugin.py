"""What a plugin declares: a Ruleset that a room enables, or an Extension that every room has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeVar

import msgspec
import pluggy

from teban.core.command import Command
from teban.core.fields import Sight
from teban.core.flow.calls import Declaration
from teban.core.flow.nodes import Node, Procedure
from teban.core.flow.question import Question
from teban.core.state import A, Actor, Place, Skill, State
from teban.core.text import Text

if TYPE_CHECKING:
    from teban.core.table import Table
    from teban.core.view import View

hookimpl = pluggy.HookimplMarker("teban")

F = TypeVar("F", bound=Callable[..., None])
R = TypeVar("R")
T = TypeVar("T")
Q = ParamSpec("Q")
Subcommand = Callable[[Sequence[str]], int]


class Hook(Generic[Q, R]):
    """A point at which core calls a plugin. Use it as a decorator."""

    def __init__(self) -> None:
        self.functions: list[Callable[Q, R]] = []

    def __call__(self, function: Callable[Q, R]) -> Callable[Q, R]:
        self.functions.append(function)
        return function

    def run(self, *args: Q.args, **kwargs: Q.kwargs) -> None:
        for function in self.functions:
            function(*args, **kwargs)


class ListHook(Hook[Q, Iterable[T]]):
    def collect(self, *args: Q.args, **kwargs: Q.kwargs) -> list[T]:
        items: list[T] = []
        for function in self.functions:
            items += function(*args, **kwargs)
        return items


class Rolled(Protocol):
    """What a dice command gave. Its `str()` is the line to show."""

    @property
    def secret(self) -> bool:
        """Whether only the sender and the GM may read it."""

    @property
    def comment(self) -> str:
        """The words after the command."""


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


class Plugin:
    """`folder` holds `locales/en.toml` and `ja.toml`. `options` is a struct whose fields `!option` sets."""

    def __init__(self, name: str, *, folder: Path | None = None, options: type[msgspec.Struct] | None = None) -> None:
        #: One word, which no other plugin has.
        self.name = name
        self.folder = folder
        self.options = options
        self.commands: list[Command] = []
        self.questions: dict[str, Question] = {}
        self.subcommands: dict[str, Subcommand] = {}
        #: `(t)`, after each command that touched the game, once the procedure has come to rest.
        self.after: Hook[[Table], None] = Hook()
        #: `(t)`, when a time given to `t.wake_at` has come.
        self.on_wake: Hook[[Table], None] = Hook()
        #: `(t, text) -> bool` for a line that is no command, with any prefix taken off. True if it was for you.
        self.listen: Hook[[Table, str], bool] = Hook()
        #: `(t, text) -> text` before anything is rolled, to fill in variables.
        self.expand: Hook[[Table, str], str] = Hook()
        #: `(t, text) -> Rolled | None`: a dice command of your own, tried before the common ones.
        self.dice: Hook[[Table, str], Rolled | None] = Hook()

    def read(self, stem: str, suffix: str, language: str) -> str | None:
        """A file in the plugin's folder, preferring `stem.LANGUAGE.suffix`. For core alone."""
        paths = [self.folder / f"{stem}{infix}{suffix}" for infix in (f".{language}", "")] if self.folder else []
        return next((path.read_text("utf-8-sig") for path in paths if path.exists()), None)

    @hookimpl
    def teban_plugin(self) -> Plugin:
        return self

    @hookimpl
    def teban_subcommands(self) -> dict[str, Subcommand]:
        return self.subcommands

    def command(
        self,
        *aliases: str,
        name: str | None = None,
        during: str | Sequence[str] = (),
        spends: str | Sequence[str] = (),
        gm: bool = False,
        private: bool = False,
        anywhere: bool = False,
        example: str = "",
        offered: Callable[[Table, Any], bool] | None = None,
        more_help: Callable[[Table], None] | None = None,
    ) -> Callable[[F], F]:
        """Make `function(t, [me,] typed arguments…)` a command, named after it and explained by its docstring.

        `during` names the turns, windows or questions it belongs to. `spends` takes the first of these actions that
        is left. A `private` command is always answered in private, and typing it in the room earns a warning.
        `anywhere` lets it run in a direct chat with no table. `offered(t, me)` says whether `!now` should list it.
        """

        if not all(isinstance(alias, str) for alias in aliases):
            raise TypeError("write @rules.command(), with brackets")

        def register(function: F) -> F:
            called = name or function.__name__.rstrip("_")
            flags = (gm, private, anywhere, example, offered, more_help)
            self.commands.append(Command(function, called, aliases, _names(during), _names(spends), *flags))
            return function

        return register

    def list_first(self, *names: str) -> None:
        """Have `!help` and `!now` list these commands first, in this order. The rest follow as they were declared."""
        by_name = {command.name: command for command in self.commands}
        self.commands = [by_name[name] for name in names] + [c for c in self.commands if c.name not in names]

    def question(
        self,
        *,
        default: str,
        private: bool = False,
        aside: bool = False,
        needed: Callable[..., bool] | None = None,
    ) -> Callable[[F], F]:
        """Make `function(t, [me,] answer, /, *, context…)` something that `t.ask` can put. Without `me` it is the GM's.

        `default` is the answer, as typed, that `!next` gives. Only the one asked and the GM read a `private` question.
        An `aside` holds nobody else up, and lapses if the one asked does something else. The question is dropped as
        soon as `needed(t, [me,] **context)` is false.
        """

        def register(function: F) -> F:
            self.questions[function.__name__] = Question(function, default, private, aside, needed)
            return function

        return register

    def subcommand(self, name: str) -> Callable[[Subcommand], Subcommand]:
        """Add `teban NAME …` to the command line. The function takes the arguments and returns the exit code."""
        return lambda function: self.subcommands.setdefault(name, function)


class Extension(Plugin):
    """Commands and dice for every room, whatever its ruleset."""


class Ruleset(Plugin, Generic[A]):
    """A game. `actor`, `place` and `state` are the types of its sheets, and `aliases` other names for `!ruleset`.

    `private` names core commands, such as "join", that this game always answers in private.
    `!demo` loads the scenario `sample`, or else the folder's `sample.toml` (`sample.ja.toml` at a Japanese table).
    Raise `version` when stored state changes shape, and add a `migration`.
    """

    def __init__(
        self,
        name: str,
        *,
        actor: type[A] = Actor,  # type: ignore[assignment]
        place: type[Place] = Place,
        state: type[State] = State,
        options: type[msgspec.Struct] | None = None,
        folder: Path | None = None,
        aliases: Sequence[str] = (),
        private: Sequence[str] = (),
        sample: str | None = None,
        version: int = 1,
    ) -> None:
        super().__init__(name, folder=folder, options=options)
        self.actor = actor
        self.place = place
        self.state = state
        self.aliases = tuple(aliases)
        self.private = frozenset(private)
        self.version = version
        self._sample = sample
        #: What `!start` begins.
        self.flow: Node | None = None
        #: `(t, actor)`: a sort key that keeps `!status` in one order, in place of those still to act coming first.
        self.status_order: Callable[[Table, A], Any] | None = None
        self.procedures: list[Procedure] = []
        self.declarations: dict[str, Declaration] = {}
        self.migrations: dict[int, Callable[[dict[str, Any]], None]] = {}
        #: `(t, actor)`, once a new character has its fields.
        self.on_add: Hook[[Table, A], None] = Hook()
        #: `(t, actor, field, old)`, after an edit, an effect or `t.change`.
        self.on_change: Hook[[Table, A, str, Any], None] = Hook()
        #: `(t, place, field, old)`, likewise.
        self.on_place_change: Hook[[Table, Any, str, Any], None] = Hook()
        #: `(t, actor)`, before a player's `!claim` takes effect. It may refuse.
        self.on_claim: Hook[[Table, A], None] = Hook()
        #: `(t, actor)`. Forget its id here.
        self.on_remove: Hook[[Table, A], None] = Hook()
        #: `(t, characters) -> bool`, for a `!done` that no wait is open to. True takes it as an answer in advance.
        self.on_early_done: Hook[[Table, list[A]], bool] = Hook()
        #: `(t)`, when play ends.
        self.on_end: Hook[[Table], None] = Hook()
        #: `(t, view, actor) -> Sight`, for a character that is neither hidden nor the viewer's own.
        self.sight: Hook[[Table, View, A], Sight] = Hook()
        #: `(t, view)`: lines that each player and GM is sent in private whenever they change, such as a hand.
        self.briefing: ListHook[[Table, View], Text] = ListHook()
        #: `(t, view)`: more lines for `!status`.
        self.status: ListHook[[Table, View], Text] = ListHook()
        #: `(t, view, actor)`: more words on a character in `!status`.
        self.actor_notes: ListHook[[Table, View, A], Text] = ListHook()
        #: `(t, view, place)`: more words on a place in `!map`.
        self.place_notes: ListHook[[Table, View, Any], Text] = ListHook()
        #: `(t, view, actor)`: the places that `!map` marks as within the current actor's reach.
        self.reach: ListHook[[Table, View, A], str] = ListHook()

    def sample(self, language: str) -> str | None:
        return self._sample or self.read("sample", ".toml", language)

    def procedure(self, procedure: Procedure) -> Procedure:
        """Declare a procedure outside the main flow, for `t.begin`."""
        self.procedures.append(procedure)
        return procedure

    def declaration(self, *, rank: int = 0) -> Callable[[F], F]:
        """Make `function(t, me, /, *, context…)` something that `t.declare` can put off until the window closes.

        Lower ranks resolve first, and the window's order decides within a rank.
        """

        def register(function: F) -> F:
            self.declarations[function.__name__] = Declaration(function, rank)
            return function

        return register

    def migration(self, version: int) -> Callable[[Callable[[dict[str, Any]], None]], None]:
        """Declare how stored JSON of `version` becomes that of the next. The function changes it in place."""
        return lambda function: self.migrations.__setitem__(version, function)

    @cached_property
    def skill(self) -> type[Skill]:
        described: Any = msgspec.inspect.type_info(self.actor)
        skills = next(field.type for field in described.fields if field.name == "skills")
        kind: type[Skill] = skills.item_type.cls
        return kind
