"""A bomb pot as trackers can file it: a hand of the table's usual game, with antes and no blind."""

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.poker.bomb_pots import USUAL_GAMES


def as_usual_game(start: HandStarted, config: TableConfig) -> HandStarted:
    """Any other hand's start is given back as it is."""
    if start.game_id not in USUAL_GAMES:
        return start
    usual = HandStarted()
    usual.CopyFrom(start)
    usual.game_id = USUAL_GAMES[start.game_id]
    # The hand records no blinds, and the table's may have changed since.
    big_blind = start.stakes.min_bet or start.stakes.small_bet
    is_unchanged = config.stakes.big_blind == big_blind and config.stakes.small_blind
    usual.stakes.big_blind = big_blind
    usual.stakes.small_blind = config.stakes.small_blind if is_unchanged else big_blind // 2
    return usual
