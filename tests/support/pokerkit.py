"""PokerKit, the engine that ours is compared with."""

import functools

import pokerkit


def cache_rankings(monkeypatch):
    """PokerKit ranks the same cards dozens of times in a showdown. Now it keeps its answers."""
    for kind in (pokerkit.CombinationHand, pokerkit.HoleBoardCombinationHand):
        monkeypatch.setattr(kind, "from_game", _cached(kind.from_game.__func__))


def _cached(from_game):
    remembered = functools.lru_cache(maxsize=1024)(from_game)

    def cached(kind, hole_cards, board_cards=()):
        return remembered(kind, pokerkit.Card.clean(hole_cards), pokerkit.Card.clean(board_cards))

    return classmethod(cached)
