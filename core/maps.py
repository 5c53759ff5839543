"""The map as a graph: a grid of squares, or places joined by links."""

import re
from collections import deque
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Generic

from teban.core import limits
from teban.core.errors import Refusal
from teban.core.names import clean_name, suggestion, without_particle
from teban.core.state import Layout, P
from teban.grammar.commands import fold, fold_name

_GRID_SIZE = re.compile(r"([0-9]{1,9})\s*[x×*]\s*([0-9]{1,9})")
_SQUARE = re.compile(r"([a-z]{1,2})([0-9]{1,3})")
_LINK = re.compile(r"[-－−‐–—]")
_STRAIGHT = ((0, -1), (1, 0), (0, 1), (-1, 0))
_DIAGONAL = ((1, -1), (1, 1), (-1, 1), (-1, -1))


def column_name(column: int) -> str:
    """A to Z, then AA onwards, counting from 0."""
    high, low = divmod(column, 26)
    return (chr(64 + high) if high else "") + chr(65 + low)


def square_name(column: int, row: int) -> str:
    return f"{column_name(column)}{row + 1}"


def coordinates(square: str) -> tuple[int, int] | None:
    """The column and row, from 0, of a name such as C2."""
    match = _SQUARE.fullmatch(fold(square))
    if match is None:
        return None
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - 96
    return column - 1, int(match[2]) - 1


def _offset(grid: tuple[int, int], square: str, right: int, down: int) -> str | None:
    spot = coordinates(square)
    if spot is None:
        return None
    column, row = spot[0] + right, spot[1] + down
    return square_name(column, row) if 0 <= column < grid[0] and 0 <= row < grid[1] else None


@lru_cache(maxsize=limits.GRID_COLUMNS * limits.GRID_ROWS)
def _adjacent(grid: tuple[int, int], square: str, diagonals: bool) -> tuple[str, ...]:
    steps = _STRAIGHT + _DIAGONAL if diagonals else _STRAIGHT
    return tuple(filter(None, [_offset(grid, square, *step) for step in steps]))


class Map(Generic[P]):
    """Places are known by name. It is false while the table has no map."""

    def __init__(self, layout: Layout[P], place_type: type[P]) -> None:
        self._layout = layout
        self._place_type = place_type
        self._links: dict[str, list[str]] | None = None

    def __bool__(self) -> bool:
        return self.grid is not None or bool(self._layout.places)

    @property
    def grid(self) -> tuple[int, int] | None:
        """Its columns and rows. None for linked places."""
        return self._layout.grid

    @property
    def places(self) -> list[P]:
        """Every linked place, or the squares of a grid that have been described."""
        return list(self._layout.places.values())

    @property
    def links(self) -> list[tuple[str, str]]:
        """The pairs of places that are linked."""
        return self._layout.links

    def draw(self, description: Iterable[str]) -> None:
        """Become `["8x8"]` or `["A-B-C", "C-X"]`. Places that remain keep their fields. For core alone."""
        layout, chains = self._layout, list(description)
        size = _GRID_SIZE.fullmatch(fold("".join(chains)))
        self._links = None
        if size is None:
            self._link(chains)
            return
        columns, rows = int(size[1]), int(size[2])
        if not columns or not rows:
            raise Refusal("map.bad", text=" ".join(chains))
        limits.check(columns, limits.GRID_COLUMNS, "columns")
        limits.check(rows, limits.GRID_ROWS, "rows")
        layout.grid, layout.links = (columns, rows), []
        layout.places = {name: place for name, place in layout.places.items() if self.lookup(name) == name}

    def _link(self, chains: list[str]) -> None:
        before = {fold(name): place for name, place in self._layout.places.items()}
        places: dict[str, P] = {}
        links: dict[frozenset[str], tuple[str, str]] = {}
        # A dash typed with spaces round it still joins its neighbours.
        joined = re.sub(rf"\n?{_LINK.pattern}\n?", "-", "\n".join(chains)).split("\n")
        if len(joined) == 1 and "-" not in joined[0]:
            raise Refusal("map.bad", text=joined[0])
        for chain in joined:
            names = []
            for typed in chain.split("-"):
                if not typed.strip():
                    raise Refusal("map.bad", text=chain)
                name = clean_name(typed)
                place = places.setdefault(fold(name), before.get(fold(name)) or self._place_type(name=name))
                names.append(place.name)
            links |= {frozenset(pair): pair for pair in pairwise(names) if pair[0] != pair[1]}
            limits.check(len(places), limits.PLACES, "places")
            limits.check(len(links), limits.LINKS, "links")
        self._layout.grid, self._layout.links = None, list(links.values())
        self._layout.places = {place.name: place for place in places.values()}

    def lookup(self, typed: str) -> str | None:
        """The name of the place that was typed, if there is one."""
        if self.grid is not None:
            return self.offset(typed, 0, 0)
        if typed in self._layout.places:
            return typed
        wanted = fold(typed)
        for name in self._layout.places:
            if fold_name(name) == wanted:
                return name
        return None

    def find(self, typed: str) -> str:
        """Like `lookup`, but refuses what is not on the map."""
        name = self.lookup(typed) or self.lookup(without_particle(typed))
        if name is not None:
            return name
        if self.grid is not None:
            raise Refusal("map.no_square", text=typed, last=square_name(self.grid[0] - 1, self.grid[1] - 1))
        if not self:
            raise Refusal("map.none")
        raise Refusal("map.no_place", text=typed, hint=suggestion(typed, self._layout.places))

    def place(self, name: str) -> P:
        """A place's sheet. Change it through `t.edit` or `t.change`, which keep a square that was blank."""
        return self._layout.places.get(name) or self._place_type(name=name)

    def keep(self, place: P) -> None:
        self._layout.places[place.name] = place

    def is_wall(self, name: str) -> bool:
        """Whether nobody can enter or pass through a place."""
        place = self._layout.places.get(name)
        return place is not None and place.wall

    def offset(self, square: str, right: int, down: int) -> str | None:
        """The square that far from another. None off the edge, or without a grid."""
        return _offset(self.grid, square, right, down) if self.grid else None

    def neighbours(self, name: str, *, diagonals: bool = False) -> list[str]:
        """The places one step away, but for walls."""
        if self.grid is not None:
            return [square for square in _adjacent(self.grid, name, diagonals) if not self.is_wall(square)]
        if self._links is None:
            self._links = {place: [] for place in self._layout.places}
            for one, other in self.links:
                self._links[one].append(other)
                self._links[other].append(one)
        return [place for place in self._links.get(name, ()) if not self.is_wall(place)]

    def distances(
        self,
        start: str,
        *,
        within: int | None = None,
        until: str | None = None,
        blocked: Collection[str] = (),
        diagonals: bool = False,
    ) -> dict[str, int]:
        """The fewest steps to each place that can be reached, looking no further than `within` steps or `until`."""
        steps, queue = {start: 0}, deque([start])
        while queue and (here := queue.popleft()) != until and steps[here] != within:
            for near in self.neighbours(here, diagonals=diagonals):
                if near not in steps and near not in blocked:
                    steps[near] = steps[here] + 1
                    queue.append(near)
        return steps

    def distance(self, start: str, end: str, *, blocked: Collection[str] = (), diagonals: bool = False) -> int | None:
        """The fewest steps from one place to another. None if there is no way."""
        return self.distances(start, until=end, blocked=blocked, diagonals=diagonals).get(end)
