"""A table's whole state, as some viewers may see it."""

from collections.abc import Collection

from dealerd.api.v1 import updates_pb2
from dealerd.poker.cards import card_name
from dealerd_services.table.play import commands
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import Seat
from dealerd_services.table.play.step import LoadedTable
from dealerd_services.table.play.views import messages
from dealerd_services.table.play.views.events import fill_face_up
from dealerd_services.table.play.views.view import encode_field, set_time
from dealerd_services.table.refusals import NotInvited


def look(loaded: LoadedTable, command: commands.Look, now: float) -> Answer:
    table = loaded.table
    if not all(map(table.admits, command.entering)):
        raise NotInvited(f"the table {table.id} is by invitation only")
    if not command.snapshot:
        return Answer(loaded.sequence)
    seated = tuple(set(command.viewers).intersection(table.seated()))
    delay = 0 if seated else table.config.timing.spectator_delay
    snapshot = _snapshot(loaded, command.viewers, now)
    return Answer(loaded.sequence, message=snapshot, delay=delay, seated=seated)


def _snapshot(loaded: LoadedTable, viewers: Collection[str], now: float) -> bytes:
    table, hand = loaded.table, loaded.hand
    snapshot = updates_pb2.TableSnapshot(
        table=messages.table_info(table),
        sequence=loaded.sequence,
        waitlist=[waiting.player_id for waiting in table.waitlist],
    )
    set_time(snapshot.time, now)
    for _, seat in sorted(table.seats.items()):
        messages.fill_seat(snapshot.seats.add(), loaded, seat)
        if seat.player_id in viewers:
            _fill_private(snapshot.private.add(), seat, hand)
    if hand is None:
        return snapshot.SerializeToString()

    for turn in hand.turns.values():
        messages.fill_turn(snapshot.turns.add(), turn)
    _fill_hand(snapshot.hand, hand)
    field = updates_pb2.HandState.UPDATES_FIELD_NUMBER
    updates = b"".join([encode_field(field, view.seen_by(viewers)) for view in hand.views])
    return snapshot.SerializeToString() + encode_field(snapshot.HAND_FIELD_NUMBER, updates)


def _fill_private(private: updates_pb2.PrivateUpdate, seat: Seat, hand: LiveHand | None) -> None:
    private.player_id = seat.player_id
    private.seat = seat.number
    private.preferences.CopyFrom(messages.preferences_message(seat.preferences))
    if hand is None or seat.number not in hand.players:
        return
    private.holding.SetInParent()
    private.holding.names[:] = map(card_name, hand.held[seat.number])
    if seat.number in hand.advance:
        private.advance_action.CopyFrom(messages.advance_message(hand.advance[seat.number]))
    if seat.number in hand.turns and (prompt := hand.engine.prompt_for(seat.number)):
        messages.fill_prompt(private.prompt, prompt, hand.turns[seat.number])


def _fill_hand(state: updates_pb2.HandState, hand: LiveHand) -> None:
    state.start.CopyFrom(hand.start)
    state.cutting = hand.cuts is None
    for number, cards in hand.held.items():
        player = hand.engine.players[number]
        seat = state.seats.add(
            seat=number, stack=player.stack, wager=player.wager, folded=player.folded
        )
        # Down cards first: the order in which they are held would show which were passed.
        up = [card for card in hand.face_up if card in cards]
        for _ in range(len(cards) - len(up)):
            seat.cards.add()
        for card in up:
            fill_face_up(seat.cards.add(), hand, card)
    for board in filter(None, hand.engine.boards):
        state.boards.add(names=map(card_name, board))
    for pot in hand.engine.pots:
        state.pots.add(amount=pot.amount, contenders=pot.contenders)
