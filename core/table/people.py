"""Who is at the table, what they may do, and what each of them knows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic

from propcache.api import under_cached_property

from teban.core.errors import Refusal
from teban.core.messages import File
from teban.core.speech import GM
from teban.core.state import A, Actor
from teban.core.text import Language, Text
from teban.core.view import View

if TYPE_CHECKING:
    from teban.core.session import Session
    from teban.core.table import Table


class People(Generic[A]):
    session: Session
    user: str | None
    private: bool
    acting_as: A | None
    _views: dict[str | None, View[A]]
    _cache: dict[str, Any]

    @under_cached_property
    def _whole(self) -> Table[A]:
        """Each part exists only as a part of `Table`."""
        return self  # type: ignore[return-value]

    @under_cached_property
    def language(self) -> Language:
        """The table's language."""
        return self.session.language

    @property
    def file(self) -> File | None:
        """What was attached to the message."""
        return self.session.file

    @property
    def gms(self) -> tuple[str, ...]:
        """The users who hold the GM seat."""
        return self.session.record.gms

    @property
    def is_gm(self) -> bool:
        """Whether the sender holds the GM seat."""
        return self.user in self.session.record.gms

    @property
    def in_charge(self) -> bool:
        """Whether the sender may change the table's settings: its GM or, while it has none, a moderator."""
        return self.is_gm or (not self.gms and self.session.is_moderator)

    def controls(self, actor: Actor) -> bool:
        """Whether the sender is the character's player, or the GM."""
        return self.is_gm or (self.user is not None and actor.owner == self.user)

    def require_gm(self, command: str) -> None:
        """Refuse unless `is_gm`. `command` is what the refusal calls the attempt, such as "!i begin"."""
        if not self.is_gm:
            raise Refusal("act.gm_only" if self.gms else "act.no_gm", command=command)

    def require_charge(self, command: str) -> None:
        """Likewise, unless `in_charge`."""
        if not self.in_charge:
            raise Refusal("act.gm_only" if self.gms else "act.moderator_only", command=command)

    def require_control(self, actor: Actor) -> None:
        """Refuse unless the sender `controls` the character."""
        if not self.controls(actor):
            raise Refusal("act.not_yours", name=actor.name)

    @property
    def own(self) -> list[A]:
        """Whom the sender may mean: the character named by `!as`, or else those of their own that `t.view` shows."""
        return [self.acting_as] if self.acting_as else [a for a in self.view.actors if a.owner == self.user]

    def name_of(self, user: str) -> str:
        """What a user is called in the chat."""
        return self.session.name_of(user)

    def player_of(self, actor: Actor) -> str | Text:
        """The name of a character's player, or else "the GM"."""
        return self.name_of(actor.owner) if actor.owner else Text("prompt.the_gm")

    def view_of(self, user: str | None) -> View[A]:
        """What a user, or `GM`, may know. None is the room, and so is a GM seat that is empty."""
        if user == GM:
            user = next(iter(self.gms), None)
        view = self._views.get(user)
        if view is None:
            view = self._views[user] = View(self._whole, user)
        return view

    @under_cached_property
    def room(self) -> View[A]:
        """What everyone may know."""
        return self.view_of(None)

    @property
    def view(self) -> View[A]:
        """What the answer to this command may show: the sender's view in private, and the room's in the room."""
        return self.view_of(self.user) if self.private else self.room
