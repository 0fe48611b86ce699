"""What a table with a mix of its own says of the game that comes next."""

from dealerd.api.v1 import updates_pb2
from dealerd.formats.mix_messages import mix_game_message
from dealerd.poker import own_mixes
from dealerd_services.table.play import mixes
from dealerd_services.table.play.config import rotation_of
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import HostedTable


def fill_next_game(
    message: updates_pb2.NextGame, table: HostedTable, hand: LiveHand | None
) -> None:
    """`hand` may have just ended."""
    rotation = rotation_of(table.config)
    last = hand.began.mix_turn if hand and not hand.end_time else table.mix_turn
    turn = own_mixes.following_turn(rotation, last, mixes.choices(table))
    message.game.CopyFrom(mix_game_message(turn.game))
    message.chooser_seat = turn.chooser
    message.hands_before = own_mixes.hands_left(rotation, last)
