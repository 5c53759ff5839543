"""What one viewer may know. Everything that shows state, errors included, reads it through here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from teban.core.errors import Refusal
from teban.core.fields import Sight
from teban.core.messages import MapView, Token
from teban.core.names import WORDS_IN_A_NAME, suggestion, without_particle
from teban.core.sheets import Cell, cells_of, find_cell
from teban.core.state import A, Actor, Sheet
from teban.core.text import Text
from teban.grammar.commands import fold, fold_name

if TYPE_CHECKING:
    from teban.core.table import Table

B = TypeVar("B", bound=Actor)


class View(Generic[A]):
    """The table as one user sees it in private or, when `user` is None, as the room does."""

    def __init__(self, t: Table[A], user: str | None) -> None:
        self._t = t
        #: None is the room.
        self.user = user
        #: Whether the viewer holds the GM seat.
        self.gm = user in t.session.record.gms

    def sight(self, sheet: Sheet) -> Sight:
        """How much of a sheet the viewer sees."""
        if self.gm:
            return Sight.GM
        if not isinstance(sheet, Actor):
            return Sight.OUTSIDE
        if self.user is not None and sheet.owner == self.user:
            return Sight.OWNER
        if sheet.hidden:
            return Sight.NONE
        for narrow in self._t.rules.sight.functions:
            return narrow(self._t, self, sheet)
        return Sight.OUTSIDE if sheet.npc else Sight.SHEET

    def sees(self, actor: Actor) -> bool:
        """Whether the viewer knows that a character exists."""
        return bool(self.sight(actor))

    def sees_all(self, actors: Iterable[Actor]) -> bool:
        return self.gm or all(map(self.sight, actors))

    def seen(self, actors: Iterable[B]) -> list[B]:
        return list(actors if self.gm else filter(self.sight, actors))

    @property
    def actors(self) -> list[A]:
        """The characters that the viewer knows of."""
        return self.seen(self._t.actors)

    @property
    def own(self) -> list[A]:
        """The characters that the viewer plays. The room has none."""
        return [actor for actor in self._t.actors if actor.owner == self.user] if self.user else []

    def position(self, actor: Actor) -> str | None:
        """Where a character is, if the viewer may know."""
        return actor.at if self.sight(actor) >= Sight.OUTSIDE and actor.on_map() else None

    def name(self, actor: Actor) -> str | Text:
        """A character's name, or else "someone"."""
        return actor.name if self.sees(actor) else Text("view.someone")

    def labels(self) -> dict[A, str]:
        """What to type for each visible character. Namesakes, which secrecy allows, are told apart as NAME#2."""
        actors, count = self.actors, Counter[str]()
        total = Counter([fold(actor.name) for actor in actors])
        labels = {}
        for actor in actors:
            key = fold(actor.name)
            count[key] += 1
            labels[actor] = actor.name if total[key] == 1 else f"{actor.name}#{count[key]}"
        return labels

    def named(self, typed: str) -> list[A]:
        """The visible characters of exactly that name."""
        wanted = fold(typed)
        found = [actor for actor in self._t.actors if fold_name(actor.name) == wanted and self.sight(actor)]
        if not found and "#" in wanted:
            return [actor for actor, label in self.labels().items() if fold(label) == wanted]
        return found

    def name_length(self, words: Sequence[str]) -> int:
        """How many of the first words spell a character's name, so that it needs no quotes. 1 if no more do."""
        counts = range(min(len(words), WORDS_IN_A_NAME), 1, -1)
        return next((count for count in counts if self.named(" ".join(words[:count]))), 1)

    def find(self, typed: str) -> A:
        """The character of that name or, if only one has it, first word. A hidden one is refused as if absent."""
        found = self.named(typed) or self._by_first_word(typed) or self.named(without_particle(typed))
        if len(found) > 1:
            found = [actor for actor in found if actor.owner == self._t.user] or found
        if len(found) == 1:
            return found[0]
        labels = self.labels()
        if found:
            raise Refusal("view.namesakes", names=[labels[actor] for actor in found])
        key = "view.no_actor_here" if self._t.is_gm and not self.gm else "view.no_actor"
        raise Refusal(key, text=typed, hint=suggestion(typed, labels.values()))

    def _by_first_word(self, typed: str) -> list[A]:
        """Imported names tend to run on, as in 天乃 天(アマノ アメ)."""
        wanted = [fold(typed)]
        found = [actor for actor in self.actors if fold(actor.name).replace("(", " ").split()[:1] == wanted]
        return found if len(found) == 1 else []

    def cells(self, sheet: Sheet) -> list[Cell]:
        """The fields of a sheet that show, be it only as a band."""
        sight = self.sight(sheet)
        return [cell for cell in cells_of(sheet) if cell.shows(sight)]

    def cell(self, sheet: Sheet, typed: str) -> Cell | None:
        """A field by any of its names, if this viewer may read its exact value."""
        cell = find_cell(self._t, sheet, typed)
        return cell if cell is not None and cell.seen <= self.sight(sheet) else None

    def describe(self, sheet: Sheet, cells: Iterable[Cell]) -> list[Text]:
        """Some of a sheet's fields in words, as exactly as the viewer may know them."""
        t, sight = self._t, self.sight(sheet)
        return [cell.describe(t, sight) for cell in cells]

    @property
    def current(self) -> list[A]:
        """Whose turn this viewer knows it to be."""
        return self.seen(self._t.flow.turn_holders(self))

    def map(self) -> MapView:
        t = self._t
        tokens = [
            Token(
                label, at, npc=actor.npc, current=actor in self.current, down=not actor.can_act(), hidden=actor.hidden
            )
            for actor, label in self.labels().items()
            if (at := self.position(actor))
        ]
        movers = [actor for actor in self.current[:1] if actor.at and self.sight(actor) >= Sight.SHEET]
        notes = [(place.name, self._note(place)) for place in t.map.places]
        return MapView(
            grid=t.map.grid,
            places=() if t.map.grid else tuple(place.name for place in t.map.places),
            links=tuple(t.map.links),
            walls=tuple(place.name for place in t.map.places if place.wall),
            tokens=tuple(tokens),
            reach=tuple(place for actor in movers for place in t.rules.reach.collect(t, self, actor)),
            notes=tuple(note for note in notes if note[1]),
        )

    def _note(self, place: Sheet) -> str:
        cells = [cell for cell in self.cells(place) if cell.name != "wall" and not cell.blank]
        words = self.describe(place, cells) + self._t.rules.place_notes.collect(self._t, self, place)
        return self._t.render(Text("{words}", words=words))
