"""The games and turns of a table's own mix, to and from the contracts' messages."""

from dealerd.api.v1 import events_pb2, games_pb2
from dealerd.formats.game_messages import LIMIT_NUMBERS, LIMITS, stakes_from, stakes_message
from dealerd.poker.own_mixes import MixGame, MixTurn
from dealerd.poker.rules import Stakes


def mix_game_message(game: MixGame) -> games_pb2.MixGame:
    stakes = None if game.stakes == Stakes() else stakes_message(game.stakes)
    return games_pb2.MixGame(game_id=game.game, limit=LIMIT_NUMBERS[game.limit], stakes=stakes)


def mix_game_from(message: games_pb2.MixGame) -> MixGame:
    """A limit that this version does not know is read as none."""
    return MixGame(message.game_id, LIMITS.get(message.limit), stakes_from(message.stakes))


def mix_turn_message(turn: MixTurn) -> events_pb2.MixTurn:
    return events_pb2.MixTurn(
        game=mix_game_message(turn.game), hand=turn.hand, chooser_seat=turn.chooser
    )


def mix_turn_from(started: events_pb2.HandStarted) -> MixTurn | None:
    if not started.HasField("mix_turn"):
        return None
    turn = started.mix_turn
    return MixTurn(mix_game_from(turn.game), turn.hand, turn.chooser_seat)
