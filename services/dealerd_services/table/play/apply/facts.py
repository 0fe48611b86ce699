"""What each fact changes in a table."""

import math
from collections.abc import Callable
from typing import Any, Final

from msgspec.structs import replace

from dealerd.fairness.decks import SALT_BYTES
from dealerd.runtime.generations import first_hand
from dealerd_services.table.play import facts, mixes
from dealerd_services.table.play.apply.effects import NO_EFFECTS, Effects
from dealerd_services.table.play.apply.events import apply_event
from dealerd_services.table.play.live_hand import LiveDeck, LiveHand, Place
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import HostedTable

_HANDS_IN_AVERAGE: Final = 20
_MOST_DEPARTURES: Final = 1000
_BANK_REFILL_SECONDS: Final = 1


def apply_fact(loaded: LoadedTable, fact: facts.Fact, now: float) -> Effects:
    """Apply a fact of the step that follows `loaded.sequence`."""
    return _APPLIERS[type(fact)](loaded, fact, now) or NO_EFFECTS


def _configured(loaded: LoadedTable, fact: facts.Configured, now: float) -> None:
    loaded.table.config = fact.config
    loaded.tidy_at = 0


def _status_set(loaded: LoadedTable, fact: facts.StatusSet, now: float) -> None:
    loaded.table.status = fact.status
    loaded.table.frozen = fact.frozen
    loaded.tidy_at = 0


def _schedule_set(loaded: LoadedTable, fact: facts.ScheduleSet, now: float) -> None:
    loaded.table.schedule = fact.schedule
    loaded.tidy_at = 0


def _seat_set(loaded: LoadedTable, fact: facts.SeatSet, now: float) -> Effects | None:
    number = fact.seat.number
    before = loaded.table.seats.get(number)
    loaded.table.seats[number] = fact.seat
    loaded.tidy_at = 0
    if before is None and loaded.table.tournament_id:
        # A seal names its table, so an entrant can make one only once they are seated.
        loaded.seals_due[number] = now + loaded.table.config.timing.cut
    return Effects(seats_before={number: before}) if before else None


def _seat_freed(loaded: LoadedTable, fact: facts.SeatFreed, now: float) -> Effects:
    table = loaded.table
    before = table.seats.pop(fact.seat)
    table.sealed_cuts.pop(fact.seat, None)
    loaded.seals_due.pop(fact.seat, None)
    loaded.tidy_at = 0
    # Whoever sits here next has not played the last hand (F5).
    players = tuple(number for number in table.positions.players if number != fact.seat)
    table.positions = replace(table.positions, players=players)
    return Effects(seats_before={fact.seat: before})


def _waitlist_set(loaded: LoadedTable, fact: facts.WaitlistSet, now: float) -> None:
    loaded.table.waitlist = fact.waitlist
    loaded.tidy_at = 0


def _invitation_set(loaded: LoadedTable, fact: facts.InvitationSet, now: float) -> None:
    if fact.invited:
        loaded.table.invited.add(fact.player_id)
    else:
        loaded.table.invited.discard(fact.player_id)
    loaded.tidy_at = 0


def _departure_set(loaded: LoadedTable, fact: facts.DepartureSet, now: float) -> None:
    departures = loaded.table.departures
    departures.pop(fact.player_id, None)
    if fact.departure is not None:
        departures[fact.player_id] = fact.departure
    for player_id, departure in list(departures.items()):
        if departure.until <= now or len(departures) > _MOST_DEPARTURES:
            del departures[player_id]


def _cut_filed(loaded: LoadedTable, fact: facts.CutFiled, now: float) -> None:
    loaded.table.sealed_cuts[fact.seat] = fact.sealed_cut
    loaded.seals_due.pop(fact.seat, None)


def _intent_opened(loaded: LoadedTable, fact: facts.IntentOpened, now: float) -> None:
    loaded.table.intents.append(fact.intent)


def _intent_closed(loaded: LoadedTable, fact: facts.IntentClosed, now: float) -> None:
    del loaded.table.intents[0]
    if loaded.table.is_ending:
        loaded.tidy_at = 0


def _intent_renamed(loaded: LoadedTable, fact: facts.IntentRenamed, now: float) -> None:
    loaded.table.intents[0] = replace(loaded.table.intents[0], id=fact.id)


def _permitted(loaded: LoadedTable, fact: facts.Permitted, now: float) -> None:
    loaded.table.permit = fact.permit


def _hand_began(loaded: LoadedTable, fact: facts.HandBegan, now: float) -> None:
    table = loaded.table
    names = {number: table.seats[number].name for number, _ in fact.setup.stacks}
    hand = loaded.hand = LiveHand(fact, names, now, loaded.sequence + 1)
    table.last_hand = hand.number
    table.permit = None
    for number in names:
        table.sealed_cuts.pop(number, None)
        # The next seal answers this hand's start, and so may still be due when the hand is over.
        if number in hand.cutters:
            loaded.seals_due[number] = fact.cut_deadline


def _cut_revealed(loaded: LoadedTable, fact: facts.CutRevealed, now: float) -> None:
    hand = loaded.live_hand
    hand.reveals[fact.seat] = fact
    hand.unstored_reveals.pop(fact.seat, None)


def _deck_cut(loaded: LoadedTable, fact: facts.DeckCut, now: float) -> None:
    loaded.live_hand.cut(fact.cuts)


def _cards_opened(loaded: LoadedTable, fact: facts.CardsOpened, now: float) -> None:
    hand = loaded.live_hand
    deck = hand.decks[-1]
    deck.dealt += fact.cards
    for index, card in enumerate(fact.cards):
        salt = fact.salts[index * SALT_BYTES : (index + 1) * SALT_BYTES]
        hand.places[card] = Place(deck.commitment.deck, hand.order[fact.position + index], salt)


def _deck_added(loaded: LoadedTable, fact: facts.DeckAdded, now: float) -> None:
    hand = loaded.live_hand
    hand.decks.append(LiveDeck(fact.commitment, fact.sealed_deck))
    hand.pledges.append(fact.pledge)
    hand.cut(hand.cuts or ())


def _played(loaded: LoadedTable, fact: facts.Played, now: float) -> None:
    hand = loaded.live_hand
    for event in fact.events:
        hand.engine.apply(event)
        apply_event(hand, event, loaded.sequence + 1)


def _turn_set(loaded: LoadedTable, fact: facts.TurnSet, now: float) -> None:
    loaded.live_hand.turns[fact.turn.seat] = fact.turn


def _turn_ended(loaded: LoadedTable, fact: facts.TurnEnded, now: float) -> None:
    loaded.live_hand.turns.pop(fact.seat, None)


def _pre_action_set(loaded: LoadedTable, fact: facts.PreActionSet, now: float) -> None:
    loaded.live_hand.choosers[fact.seat] = math.inf
    if fact.pre_action is None:
        loaded.live_hand.pre_actions.pop(fact.seat, None)
    else:
        loaded.live_hand.pre_actions[fact.seat] = fact.pre_action


def _show_asked(loaded: LoadedTable, fact: facts.ShowAsked, now: float) -> None:
    loaded.live_hand.choosers[fact.seat] = math.inf
    loaded.live_hand.showing.add(fact.seat)


def _hand_closed(loaded: LoadedTable, fact: facts.HandClosed, now: float) -> Effects:
    table, hand = loaded.table, loaded.live_hand
    owing = table.owing_blinds()
    hand.end_time = now
    loaded.hand = None
    loaded.tidy_at = 0
    table.hands_ended += 1
    if not hand.voided:
        table.hands_played += 1
        mixes.move_on(table, hand)
        weight = min(table.hands_played, _HANDS_IN_AVERAGE)
        table.average_pot += (hand.pot - table.average_pot) // weight
    before = dict(table.seats)
    _return_to_seats(table, hand)
    return Effects(seats_before=before, owing_before=owing, ended=hand)


def _receipt_signed(loaded: LoadedTable, fact: facts.ReceiptSigned, now: float) -> None:
    loaded.table.last_receipt = fact.receipt.hash


def _generation_began(loaded: LoadedTable, fact: facts.GenerationBegan, now: float) -> None:
    table = loaded.table
    table.generation = fact.generation
    table.last_hand = max(table.last_hand, first_hand(fact.generation))
    # A cut on file may have been revealed in a lost hand, so its seat is given time to seal anew.
    cutters = table.sealed_cuts.keys() | loaded.seals_due.keys()
    loaded.seals_due = dict.fromkeys(cutters, now + table.config.timing.cut)
    table.sealed_cuts.clear()


def _return_to_seats(table: HostedTable, hand: LiveHand) -> None:
    """The hand's stacks, the chips bought during it (C1), and the blinds that are now owed."""
    debts = {} if hand.voided else hand.began.lineup.debts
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


_APPLIERS: Final[dict[type, Callable[[LoadedTable, Any, float], Effects | None]]] = {
    facts.Configured: _configured,
    facts.StatusSet: _status_set,
    facts.ScheduleSet: _schedule_set,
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
    facts.CutRevealed: _cut_revealed,
    facts.DeckCut: _deck_cut,
    facts.CardsOpened: _cards_opened,
    facts.DeckAdded: _deck_added,
    facts.Played: _played,
    facts.TurnSet: _turn_set,
    facts.TurnEnded: _turn_ended,
    facts.PreActionSet: _pre_action_set,
    facts.ShowAsked: _show_asked,
    facts.HandClosed: _hand_closed,
    facts.ReceiptSigned: _receipt_signed,
    facts.GenerationBegan: _generation_began,
}
