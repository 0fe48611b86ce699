"""A hand's game in a table's own mix, held to the hand before and the players' choices (V9)."""

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.client.checking.seen_hand import SeenHand
from dealerd.client.checking.terms import rotation_of
from dealerd.fairness import BadProof
from dealerd.formats.game_messages import LIMITS
from dealerd.formats.mix_messages import mix_game_from, mix_turn_from
from dealerd.poker import MixGame, Rotation, own_mixes
from dealerd.poker.bomb_pots import USUAL_GAMES
from dealerd.poker.own_mixes import MixTurn
from dealerd.poker.positions import left_of


def check_turn(hand: SeenHand, previous: HandStarted | None) -> None:
    """`previous` is the last hand seen that was not voided. Raises `BadProof`."""
    started = hand.started
    rotation = rotation_of(hand.config) if hand.config.games else None
    if rotation is None or hand.joined_late:
        return
    turn = mix_turn_from(started)
    dealt = MixGame(USUAL_GAMES.get(started.game_id, started.game_id), LIMITS[started.limit])
    if turn is None or turn.game != dealt or not 1 <= turn.hand <= rotation.hands_per_game:
        raise BadProof("play", "the hand is not of the game whose turn it was")
    follows = previous is not None and previous.number + 1 == started.number
    if previous and follows and not _comes_after(rotation, mix_turn_from(previous), turn, hand):
        raise BadProof("play", "the mix did not move on to the game or the chooser that was due")
    if rotation.dealers_choice and turn.hand == 1 and hand.choices is not None:
        chosen = hand.choices.get(turn.chooser)
        choices = {turn.chooser: mix_game_from(chosen) if chosen else None}
        if turn != own_mixes.following_turn(rotation, None, choices):
            raise BadProof("play", f"the game is not the one that seat {turn.chooser} chose")


def _comes_after(rotation: Rotation, last: MixTurn | None, turn: MixTurn, hand: SeenHand) -> bool:
    if own_mixes.hands_left(rotation, last) or not rotation.dealers_choice:
        return turn == own_mixes.next_turn(rotation, last, {})
    # The chooser may be waiting for the big blind, but nobody who is dealt in is passed over.
    seats = {turn.chooser, *(player.seat for player in hand.started.players)}
    is_seated = hand.choices is None or turn.chooser in hand.choices
    return (
        turn.hand == 1 and is_seated and turn.chooser == left_of(last.chooser if last else 0, seats)
    )
