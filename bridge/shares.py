"""Keeps one sender from using up a network's allowance of messages."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from teban.core.outbox import GAME, Outbox

Sender = TypeVar("Sender", bound=Hashable)


@dataclass
class _Debt:
    size: float = 0
    addresses: set[str] = field(default_factory=set)


class Shares(Generic[Sender]):
    """What each sender has cost since the addresses that their replies go to last had nothing waiting."""

    def __init__(self, outbox: Outbox, network: str, fair_share: int) -> None:
        self._outbox = outbox
        self._network = network
        self._fair_share = fair_share
        self._debts: dict[Sender, _Debt] = {}

    def __contains__(self, sender: Sender) -> bool:
        return sender in self._debts

    def charge(self, sender: Sender, size: float, addresses: Iterable[str]) -> None:
        debt = self._debts.setdefault(sender, _Debt())
        debt.size += size
        debt.addresses.update(addresses)

    def overdrawn(self, parked: Collection[str] = ()) -> set[Sender]:
        """Those who must wait until their replies are out. Replies for `parked` addresses hold nobody up."""
        if self._debts:
            waiting = {entry.address for entry in self._outbox.waiting(self._network) if entry.rank == GAME}
            waiting.difference_update(parked)
            self._debts = {sender: debt for sender, debt in self._debts.items() if waiting & debt.addresses}
        return {sender for sender, debt in self._debts.items() if debt.size >= self._fair_share}
