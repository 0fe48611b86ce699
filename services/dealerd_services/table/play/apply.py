"""What each fact does to a table, and what viewers are told of it. Applying never fails.

Play and recovery both come through here. Recovery throws the telling away.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final

from msgspec.structs import replace

from dealerd.api.v1 import events_pb2
from dealerd.formats.deal_messages import commitment_to_proto, statement_to_proto
from dealerd.formats.game_messages import LIMIT_NUMBERS, stakes_message
from dealerd.poker.events import Event
from dealerd.poker.positions import Debt
from dealerd.poker.stakes import stakes_of
from dealerd_services.table.play import facts
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import Seat
from dealerd_services.table.play.step import Step
from dealerd_services.table.play.views import messages
from dealerd_services.table.play.views.events import tell_events, tell_late_openings
from dealerd_services.table.play.views.view import set_time

_HANDS_IN_AVERAGE: Final = 20
_MOST_DEPARTURES: Final = 1000
_BANK_REFILL_SECONDS: Final = 1


def record(step: Step, fact: facts.Fact) -> None:
    step.facts.append(fact)
    _APPLIERS[type(fact)](step, fact)


def record_play(step: Step, events: Sequence[Event]) -> None:
    """Record events that the engine has judged, and so has applied already."""
    step.facts.append(facts.Played(tuple(events)))
    tell_events(step, events)


def change_seat(step: Step, seat: Seat, **changes: Any) -> Seat:
    changed = replace(seat, **changes)
    if changed != seat:
        record(step, facts.SeatSet(changed))
    return changed


def replay(step: Step, journaled: Iterable[facts.Fact]) -> None:
    for fact in journaled:
        _APPLIERS[type(fact)](step, fact)


def _tell_seat(step: Step, seat: Seat) -> None:
    messages.fill_seat(step.tell_change().seat_changed, step.loaded, seat)


def _visible(seat: Seat) -> tuple[object, ...]:
    return seat.status, seat.stack, seat.pending, seat.held_until, seat.debt is Debt.NONE


def _table_changed(step: Step) -> None:
    step.table_changed = True
    step.loaded.tidy_at = 0


def _configured(step: Step, fact: facts.Configured) -> None:
    step.table.config = fact.config
    _table_changed(step)


def _status_set(step: Step, fact: facts.StatusSet) -> None:
    step.table.status = fact.status
    step.table.frozen = fact.frozen
    _table_changed(step)


def _seat_set(step: Step, fact: facts.SeatSet) -> None:
    seat = fact.seat
    before = step.table.seats.get(seat.number)
    step.table.seats[seat.number] = seat
    step.loaded.tidy_at = 0
    if before is None or _visible(before) != _visible(seat):
        _tell_seat(step, seat)
    if before is None or before.preferences != seat.preferences:
        preferences = step.tell(seat.number).preferences
        preferences.CopyFrom(messages.preferences_message(seat.preferences))
        preferences.SetInParent()


def _seat_freed(step: Step, fact: facts.SeatFreed) -> None:
    table = step.table
    # One whose buy-in was refused is a spectator still, and must not be let past the delay.
    if (player_id := table.seats[fact.seat].player_id) in table.seated():
        step.left += (player_id,)
    seat = table.seats.pop(fact.seat)
    table.sealed_cuts.pop(fact.seat, None)
    step.loaded.tidy_at = 0
    # Whoever sits here next has not played the last hand (F5).
    players = tuple(number for number in table.positions.players if number != fact.seat)
    table.positions = replace(table.positions, players=players)
    left = step.tell_change().player_left
    left.seat = seat.number
    left.player_id = seat.player_id
    left.chips = seat.stack
    left.cause = messages.LEAVE_CAUSES[fact.cause]


def _waitlist_set(step: Step, fact: facts.WaitlistSet) -> None:
    step.table.waitlist = fact.waitlist
    _table_changed(step)


def _invitation_set(step: Step, fact: facts.InvitationSet) -> None:
    if fact.invited:
        step.table.invited.add(fact.player_id)
    else:
        step.table.invited.discard(fact.player_id)
    _table_changed(step)


def _departure_set(step: Step, fact: facts.DepartureSet) -> None:
    departures = step.table.departures
    departures.pop(fact.player_id, None)
    if fact.departure is not None:
        departures[fact.player_id] = fact.departure
    for player_id, departure in list(departures.items()):
        if departure.until <= step.now or len(departures) > _MOST_DEPARTURES:
            del departures[player_id]


def _cut_filed(step: Step, fact: facts.CutFiled) -> None:
    step.table.sealed_cuts[fact.seat] = fact.sealed_cut


def _intent_opened(step: Step, fact: facts.IntentOpened) -> None:
    step.table.intents.append(fact.intent)


def _intent_closed(step: Step, fact: facts.IntentClosed) -> None:
    del step.table.intents[0]
    if step.table.is_ending:
        step.loaded.tidy_at = 0


def _intent_renamed(step: Step, fact: facts.IntentRenamed) -> None:
    step.table.intents[0] = replace(step.table.intents[0], id=fact.id)


def _permitted(step: Step, fact: facts.Permitted) -> None:
    step.table.permit = fact.permit


def _hand_began(step: Step, fact: facts.HandBegan) -> None:
    table = step.table
    hand = step.loaded.hand = LiveHand(fact, step.now, step.sequence)
    table.last_hand = hand.number
    table.permit = None

    rules = fact.setup.rules
    start = hand.start
    start.number = hand.number
    start.game_id = rules.game
    start.limit = LIMIT_NUMBERS[rules.limit]
    start.stakes.CopyFrom(stakes_message(stakes_of(rules)))
    start.options.update(dict(rules.options))
    if rules.rake.basis_points:
        start.rake.CopyFrom(messages.rake_message(rules.rake))
    start.button = fact.setup.button
    if not rules.stud:
        positions = fact.lineup.positions
        start.big_blind_seat = positions.big_blind
        if positions.small_blind in hand.players:
            start.small_blind_seat = positions.small_blind
    for number, stack in fact.setup.stacks:
        seat = table.seats[number]
        table.sealed_cuts.pop(number, None)
        start.players.add(
            seat=number, player_id=seat.player_id, name=seat.name, starting_stack=stack
        )
    start.statement.CopyFrom(statement_to_proto(fact.statement))
    start.commitment.CopyFrom(commitment_to_proto(fact.commitment))
    set_time(start.cut_deadline, fact.cut_deadline)
    step.tell_all().hand_started.CopyFrom(start)


def _deck_cut(step: Step, fact: facts.DeckCut) -> None:
    step.hand.cut(fact.cuts)
    cut = step.tell_all().deck_cut
    cut.SetInParent()
    for revealed in fact.cuts:
        cut.cuts.add(seat=revealed.seat, cut=revealed.cut)


def _cards_opened(step: Step, fact: facts.CardsOpened) -> None:
    step.hand.note_opened(fact)


def _deck_added(step: Step, fact: facts.DeckAdded) -> None:
    step.hand.add_deck(fact.commitment, fact.sealed_deck)


def _played(step: Step, fact: facts.Played) -> None:
    for event in fact.events:
        step.hand.engine.apply(event)
    tell_events(step, fact.events)


def _turn_set(step: Step, fact: facts.TurnSet) -> None:
    turn = fact.turn
    hand = step.hand
    hand.turns[turn.seat] = turn
    step.turns_changed = True
    prompt = hand.engine.prompt_for(turn.seat)
    if prompt is not None and facts.issued_in(turn.prompt_id) == step.sequence:
        messages.fill_prompt(step.tell(turn.seat).prompt, prompt, turn)


def _turn_ended(step: Step, fact: facts.TurnEnded) -> None:
    step.hand.turns.pop(fact.seat, None)
    step.turns_changed = True
    if fact.request is not None:
        step.update.answered_prompt_ids.append(fact.prompt_id)
    elif fact.timed_out:
        step.tell_all().timed_out.seat = fact.seat


def _advance_set(step: Step, fact: facts.PreActionSet) -> None:
    if fact.advance is None:
        step.hand.advance.pop(fact.seat, None)
    else:
        step.hand.advance[fact.seat] = fact.advance
    action = step.tell(fact.seat).advance_action
    action.CopyFrom(messages.advance_message(fact.advance))
    action.SetInParent()


def _show_asked(step: Step, fact: facts.ShowAsked) -> None:
    step.hand.showing.add(fact.seat)


def _hand_closed(step: Step, fact: facts.HandClosed) -> None:
    table, hand = step.table, step.hand
    step.loaded.hand = None
    step.loaded.tidy_at = 0
    step.ended = hand
    step.turns_changed = True
    table.hands_ended += 1
    debts = {}
    if not hand.voided:
        debts = hand.began.lineup.debts
        table.hands_played += 1
        table.positions = hand.began.lineup.positions
        weight = min(table.hands_played, _HANDS_IN_AVERAGE)
        table.average_pot += (hand.awarded + hand.rake - table.average_pot) // weight

    ended = step.tell_all().hand_ended
    _summarize(ended.summary, step, hand, fact.transaction_id)
    step.summary = ended.summary
    tell_late_openings(step, hand, ended)

    for number, seat in table.seats.items():
        # A seat that was taken during the hand is not the one that the lineup knew.
        knew = number in debts and seat.since <= hand.start_sequence
        debt = debts[number] if knew else seat.debt
        if number in hand.players:
            refilled = min(seat.time_bank + _BANK_REFILL_SECONDS, table.config.timing.time_bank)
            stack = hand.stacks[number] + seat.pending
            after = replace(seat, stack=stack, pending=0, debt=debt, time_bank=refilled)
        else:
            after = replace(seat, debt=debt)
        table.seats[number] = after
        if seat.pending or (seat.debt is Debt.NONE) != (debt is Debt.NONE):
            _tell_seat(step, after)


def _summarize(
    summary: events_pb2.HandSummary, step: Step, hand: LiveHand, transaction_id: str
) -> None:
    start = hand.start
    summary.table_id = step.table.id
    summary.number = hand.number
    summary.sequence = step.sequence
    summary.game_id = start.game_id
    summary.limit = start.limit
    summary.currency = step.table.config.currency
    summary.tournament_id = step.table.tournament_id
    set_time(summary.start_time, hand.start_time)
    set_time(summary.end_time, step.now)
    summary.players.extend(start.players)
    for player in summary.players:
        player.finishing_stack = hand.stacks[player.seat]
    summary.button = start.button
    summary.big_blind_seat = start.big_blind_seat
    summary.pot = hand.awarded + hand.rake
    summary.rake = hand.rake
    summary.showdown = hand.showdown
    summary.voided = hand.voided
    summary.transaction_id = transaction_id


_APPLIERS: Final[dict[type, Callable[[Step, Any], None]]] = {
    facts.Configured: _configured,
    facts.StatusSet: _status_set,
    facts.SeatSet: _seat_set,
    facts.SeatFreed: _seat_freed,
    facts.WaitlistSet: _waitlist_set,
    facts.InvitationSet: _invitation_set,
    facts.DepartureSet: _departure_set,
    facts.CutFiled: _cut_filed,
    facts.IntentOpened: _intent_opened,
    facts.IntentClosed: _intent_closed,
    facts.IntentRenamed: _intent_renamed,
    facts.Permitted: _permitted,
    facts.HandBegan: _hand_began,
    facts.DeckCut: _deck_cut,
    facts.CardsOpened: _cards_opened,
    facts.DeckAdded: _deck_added,
    facts.Played: _played,
    facts.TurnSet: _turn_set,
    facts.TurnEnded: _turn_ended,
    facts.PreActionSet: _advance_set,
    facts.ShowAsked: _show_asked,
    facts.HandClosed: _hand_closed,
}
