"""One ruleset and every extension, indexed for play."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Union

import msgspec

from teban.core.command import Command
from teban.core.effects import tick_effects
from teban.core.flow.nodes import Node, Procedure, Step
from teban.core.flow.window import Window
from teban.core.plugin import Extension, Plugin, Ruleset
from teban.core.state import Game, Layout
from teban.core.text import CORE_FOLDERS, Catalogue
from teban.core.values import Slot, slots_of
from teban.grammar.commands import fold

if TYPE_CHECKING:
    from teban.core.table import Table


class Rulebook:
    def __init__(self, rules: Ruleset, extensions: Sequence[Extension]) -> None:
        self.rules = rules
        #: The ruleset comes first, so its commands and words win.
        self.plugins: list[Plugin] = [rules, *extensions]
        folders = [plugin.folder / "locales" for plugin in self.plugins if plugin.folder]
        self.catalogue = Catalogue(*folders, *CORE_FOLDERS)
        self.questions = {name: asked for p in reversed(self.plugins) for name, asked in p.questions.items()}
        roots = [*([rules.flow] if rules.flow else []), *rules.procedures]
        self._all_nodes = [node for root in roots for node in root.walk()]
        self.nodes: dict[str, Node] = {node.name: node for node in [*self._all_nodes, *self.questions.values()]}
        #: `audience` of each closed procedure, by its name.
        self.audiences = {n.name: n.audience for n in self._all_nodes if isinstance(n, Procedure) and n.audience}
        self.sealed = any(isinstance(node, Window) and node.sealed for node in self._all_nodes)
        self.places_effects = any(isinstance(n, Step) and n.function is tick_effects for n in self._all_nodes)

    @cached_property
    def commands(self) -> dict[str, Command]:
        """By every name that can be typed."""
        listed = [command for plugin in reversed(self.plugins) for command in plugin.commands]
        by_name = {command.name: command for command in listed}
        # A command that a ruleset replaces hands its aliases on.
        return {fold(word): by_name[c.name] for c in listed for word in (*c.aliases, c.name)}

    @cached_property
    def after(self) -> list[Callable[[Table], None]]:
        return [function for plugin in self.plugins for function in plugin.after.functions]

    @cached_property
    def expanders(self) -> list[Callable[[Table, str], str]]:
        return [function for plugin in self.plugins for function in plugin.expand.functions]

    @cached_property
    def options(self) -> dict[str, Slot]:
        return {name: slot for p in reversed(self.plugins) if p.options for name, slot in slots_of(p.options).items()}

    @cached_property
    def game_type(self) -> Any:
        kinds = {node.locals for node in self._all_nodes if isinstance(node, Procedure) and node.locals}
        arguments = (self.rules.actor, self.rules.place, self.rules.state, Union[(*kinds, None)])
        return Game.__class_getitem__(arguments)  # type: ignore[attr-defined]

    @cached_property
    def decoder(self) -> msgspec.json.Decoder[Game]:
        return msgspec.json.Decoder(self.game_type)

    def new_game(self) -> Game:
        return Game(state=self.rules.state(), layout=Layout())

    def check(self) -> None:
        """Raise ValueError for a declaration that could only fail in play."""
        for node in self._all_nodes:
            if self.nodes[node.name] is not node and not isinstance(node, Step):
                raise ValueError(f"two parts of the procedure are called {node.name!r}")
        known = [*[node.name for node in self._all_nodes if not isinstance(node, Step)], *self.rules.questions]
        for command in self.rules.commands:
            if unknown := set(command.during) - set(self.nodes):
                raise ValueError(f"!{command.name} is for {unknown.pop()!r}, which is not in the procedure: {known}")
        for group in (self.plugins[:1], self.plugins[1:]):
            owners: dict[str, Command] = {}
            for command in [command for plugin in group for command in plugin.commands]:
                for word in (command.name, *command.aliases):
                    if owners.setdefault(fold(word), command) is not command:
                        raise ValueError(f"two commands are called !{word}")
