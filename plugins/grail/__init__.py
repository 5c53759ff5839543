"""The action turns of a Holy Grail War: hidden factions, sealed orders and a fog of war."""

from teban.plugins.grail import boosts, fallen, free, joining, orders, turn
from teban.plugins.grail.war import rules

# Orders come first, since every turn calls for one.
rules.list_first(
    "sleep", "search", "track", "cast", "move", "ambush", "craft", "fortify", "snipe", "parley", "shake", "other",
    "idle", "alert", "activate", "use", "locate", "hide", "attack", "defend", "ally", "neutral", "hostile", "know",
    "trail", "whisper", "clear", "news", "return", "stay", "twist", "flee", "block", "swap", "exclude", "boost",
    "result",
)  # fmt: skip

__all__ = ["boosts", "fallen", "free", "joining", "orders", "rules", "turn"]
