"""Holds a table to the bomb pots that its settings promise, and to no others (C6, C7)."""

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.client.checking.memory import TableMemory
from dealerd.client.checking.seen_hand import SeenHand
from dealerd.fairness import BadProof
from dealerd.formats.game_messages import bomb_pot_from
from dealerd.poker import BadConfiguration, Rules
from dealerd.poker.bomb_pots import BOMB_POTS, check_bomb_pot, rules_of_hand
from dealerd.poker.positions import left_of


def games_due(games: tuple[Rules, ...], config: TableConfig, number: int) -> tuple[Rules, ...]:
    """The table's games as this hand deals them. None if this client knows no such bomb pot."""
    bomb_pot = bomb_pot_from(config)
    if bomb_pot is None:
        return games
    try:
        check_bomb_pot(bomb_pot, games, config.seats)
    except BadConfiguration:
        return ()
    return tuple(rules_of_hand(rules, bomb_pot, number) for rules in games)


def check_start(hand: SeenHand, rules: Rules, memory: TableMemory) -> None:
    """Of a hand that has the terms of `rules`. Raises `BadProof`."""
    started = hand.started
    if started.boards != (rules.board_count if rules.board_count > 1 else 0):
        raise BadProof("play", "the hand named another number of boards than its game has")
    last, seats = _last_button(memory, started), [player.seat for player in started.players]
    if last and seats and is_bomb_pot(started) and started.button != left_of(last, seats):
        raise BadProof("play", "the button of the bomb pot is not where the rules put it")


def is_bomb_pot(started: HandStarted) -> bool:
    return started.game_id in BOMB_POTS


def remember(hand: SeenHand, memory: TableMemory) -> None:
    """Keep the buttons and blinds that follow from a hand which was not voided."""
    started = hand.started
    last = _last_button(memory, started)
    memory.bomb_pot_button = started.button if is_bomb_pot(started) else last
    memory.last_played = _positions_after(memory.last_played, hand)


def _last_button(memory: TableMemory, started: HandStarted) -> int:
    """Of the last bomb pot before this hand. 0 if one may have gone unseen."""
    previous = memory.last_played
    return memory.bomb_pot_button if previous and previous.number + 1 == started.number else 0


def _positions_after(previous: HandStarted | None, hand: SeenHand) -> HandStarted:
    """The hand's start, with the button and blinds from which the next ones follow.

    After a bomb pot those are the ones of the hand before it, or none where they are not known.
    """
    started = hand.started
    if not is_bomb_pot(started):
        return started
    carried = HandStarted()
    carried.CopyFrom(started)
    carried.button = 0
    if previous is None or previous.number + 1 != started.number:
        return carried
    if hand.unbroken and not hand.has_newcomers and _players(previous) == _players(started):
        carried.button = previous.button
        carried.small_blind_seat = previous.small_blind_seat
        carried.big_blind_seat = previous.big_blind_seat
    return carried


def _players(started: HandStarted) -> list[tuple[int, str]]:
    return [(player.seat, player.player_id) for player in started.players]
