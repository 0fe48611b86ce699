"""A snapshot: a table's whole state, as some viewers may see it."""

from collections.abc import Collection

from dealerd.api.v1 import updates_pb2
from dealerd.poker.cards import card_name
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import Seat
from dealerd_services.table.play.views import cards, hand_messages, messages
from dealerd_services.table.play.views.next_game import fill_next_game
from dealerd_services.table.view import encode_field, withheld_part


def encode_snapshot(
    loaded: LoadedTable, viewers: Collection[str], now: float, withheld: Collection[str] = ()
) -> bytes:
    """The viewers who are `withheld` get a spectator's view of the hand, and are told so."""
    table, hand = loaded.table, loaded.hand
    notices = b""
    snapshot = updates_pb2.TableSnapshot(
        table=messages.table_info(table),
        sequence=loaded.sequence,
        waitlist=[waiting.player_id for waiting in table.waitlist],
    )
    messages.set_time(snapshot.time, now)
    if table.config.games:
        fill_next_game(snapshot.next_game, table, hand)
    for _, seat in sorted(table.seats.items()):
        messages.fill_seat(snapshot.seats.add(), loaded, seat)
        if seat.player_id in withheld:
            _fill_private(snapshot.private.add(hand_withheld=True), seat, None)
            notices += withheld_part(seat.player_id, seat.number)
        elif seat.player_id in viewers:
            _fill_private(snapshot.private.add(), seat, hand)
    if hand is None:
        return snapshot.SerializeToString()

    for turn in hand.turns.values():
        messages.fill_turn(snapshot.turns.add(), turn)
    _fill_hand(snapshot.hand, hand)
    field = updates_pb2.HandState.UPDATES_FIELD_NUMBER
    seeing = set(viewers).difference(withheld)
    seen = [view.seen_by(seeing) for view in hand.views]
    seen[0] += notices
    updates = b"".join([encode_field(field, update) for update in seen])
    return snapshot.SerializeToString() + encode_field(snapshot.HAND_FIELD_NUMBER, updates)


def _fill_private(private: updates_pb2.PrivateUpdate, seat: Seat, hand: LiveHand | None) -> None:
    private.player_id = seat.player_id
    private.seat = seat.number
    messages.fill_preferences(private, seat.preferences)
    if hand is None or seat.number not in hand.players:
        return
    cards.fill_holding(private, hand, seat.number)
    if seat.number in hand.pre_actions:
        messages.fill_pre_action(private, hand.pre_actions[seat.number])
    if seat.number in hand.turns and (prompt := hand.engine.prompt_for(seat.number)):
        messages.fill_prompt(private.prompt, prompt, hand.turns[seat.number])


def _fill_hand(state: updates_pb2.HandState, hand: LiveHand) -> None:
    hand_messages.fill_start(state.start, hand)
    state.cutting = hand.cuts is None
    for number, player in hand.engine.players.items():
        seat = state.seats.add(
            seat=number, stack=player.chips, wager=player.wager, folded=player.folded
        )
        cards.fill_table_cards(seat, hand, number)
    for board in filter(None, hand.engine.boards):
        state.boards.add(names=map(card_name, board))
    for pot in hand.engine.pots:
        state.pots.add(amount=pot.amount, contenders=pot.contenders)
