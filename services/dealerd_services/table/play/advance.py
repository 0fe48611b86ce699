"""Moves a table on as far as it can go without a player: one hand's start, cards, and end."""

import math
from typing import Final

from dealerd.fairness import StatedSeat, state_hand
from dealerd.poker.bomb_pots import BOMB_POTS, bomb_pot_lineup
from dealerd.poker.hand_setup import set_up_hand
from dealerd.poker.positions import Lineup, Seated, next_lineup
from dealerd.poker.rules import Rules
from dealerd.poker.waits import ActionsWanted, CardsWanted, RanksWanted, ReshuffleWanted
from dealerd_services.table import formats
from dealerd_services.table.play import (
    asking,
    bars,
    cuts,
    facts,
    mixes,
    receipts,
    settlement,
    showing,
    timeouts,
    turns,
    upkeep,
)
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.ports import NewDeck, Ports
from dealerd_services.table.play.state import HostedTable, Seat, SeatStatus, Status
from dealerd_services.table.play.step import Step

_PURCHASE_WAIT_SECONDS: Final = 1


async def advance(step: Step, ports: Ports) -> None:
    """Raises `Unavailable` if a service is down. What it has recorded until then stands."""
    if not step.table.frozen:
        await _move_on(step, ports)
    if step.ended is not None:
        receipts.sign_receipt(step, step.ended, ports.signer)


async def _move_on(step: Step, ports: Ports) -> None:
    loaded = step.loaded
    if step.now >= loaded.tidy_at:
        _tidy(step, ports)
    # An update never holds parts of two hands.
    if loaded.hand is None and step.ended is None and step.now >= start_time(loaded):
        await _begin(step, ports)
    if loaded.hand is not None:
        await _play(step, ports)
    if step.ended is not None:
        loaded.next_hand_at = step.now + (0 if ports.fast else step.table.config.timing.pause)
    if step.now >= loaded.tidy_at:
        _tidy(step, ports)


def _tidy(step: Step, ports: Ports) -> None:
    bars.stop_barred_players(step, ports.standings)
    upkeep.tidy(step, ports.presence)


def next_deadline(loaded: LoadedTable) -> float:
    """When `advance` next has something to do."""
    hand = loaded.hand
    if loaded.table.frozen:
        return math.inf
    if hand is None:
        return min(loaded.tidy_at, start_time(loaded))
    if hand.cuts is None:
        return min(loaded.tidy_at, hand.cut_deadline, cuts.store_time(hand))
    return min(loaded.tidy_at, min([turn.deadline for turn in hand.turns.values()], default=0))


def is_ready(table: HostedTable, seat: Seat) -> bool:
    """A tournament deals its absent players in (T1)."""
    return seat.stack > 0 and (seat.status is SeatStatus.PLAYING or bool(table.tournament_id))


def start_time(loaded: LoadedTable) -> float:
    table = loaded.table
    if table.status is not Status.OPEN or (table.tournament_id and table.permit is None):
        return math.inf
    seats = table.seats.values()
    if sum([is_ready(table, seat) for seat in seats]) < 2:
        return math.inf
    unbooked = settlement.unsettled_hands(table) - len(loaded.booked_early)
    if unbooked >= settlement.MOST_UNSETTLED_HANDS:
        return math.inf
    wait = _PURCHASE_WAIT_SECONDS if any(seat.buying for seat in seats) else 0
    return max(loaded.next_hand_at + wait, cuts.seals_time(loaded))


def _line_up(table: HostedTable, rules: Rules, lot: int) -> Lineup:
    seated = [
        Seated(number, is_ready(table, seat), seat.debt, not seat.preferences.wait_for_big_blind)
        for number, seat in table.seats.items()
        if seat.status is not SeatStatus.RESERVED
    ]
    if rules.game in BOMB_POTS:
        return bomb_pot_lineup(table.bomb_pot_button, seated)
    lineup = next_lineup(rules, mixes.last_positions(table, rules), seated, lot)
    assert lineup is not None
    lineup = mixes.keep_debts(table, rules, lineup)
    return asking.excuse_blinds(table, lineup)


async def _begin(step: Step, ports: Ports) -> None:
    table = step.table
    rules, mix_turn = mixes.next_rules(step.loaded), mixes.next_turn(step.loaded)
    lineup = _line_up(table, rules, ports.lot())
    seats = [table.seats[number] for number in lineup.dealt_in]
    setup = set_up_hand(
        rules,
        lineup,
        {seat.number: seat.stack for seat in seats},
        straddlers=[seat.number for seat in seats if seat.preferences.straddle],
        last_two=table.permit is not None and table.permit.last_two,
        button_straddlers=[seat.number for seat in seats if seat.preferences.button_straddle],
        restraddlers={seat.number: seat.preferences.restraddle_up_to for seat in seats},
    )
    stated = [
        StatedSeat(seat.number, seat.player_id, bars.sealed_cut_of(table, seat, ports.standings))
        for seat in seats
    ]
    statement = state_hand(table.id, table.last_hand + 1, rules, setup.button, stated)
    deck = _storable(step, await ports.dealer.commit(statement))
    step.now = ports.clock()
    # A bar may have come while the dealer was asked. Nobody has seen the deck.
    if any(bars.would_play(seat, ports.standings, step.now) for seat in seats):
        step.loaded.tidy_at = 0
        return
    deadline = step.now + table.config.timing.cut
    step.record(
        facts.HandBegan(
            setup,
            lineup,
            statement,
            deck.commitment,
            deck.sealed,
            deadline,
            deck.pledge,
            deck.receipt_key,
            mix_turn=mix_turn,
        )
    )
    for seat in seats:
        if seat.status is SeatStatus.SITTING_OUT:
            step.change_seat(seat, absent=True)


async def _play(step: Step, ports: Ports) -> None:
    hand = step.hand
    engine = hand.engine
    if hand.cuts is None:
        if len(hand.reveals) < len(hand.cutters):
            cuts.store_reveals(step)
            if not timeouts.has_cut_run_out(step, ports.presence):
                return
        cuts.cut_deck(step)
        step.record_play(engine.start())

    while not engine.over:
        wanted = engine.waiting
        if isinstance(wanted, ActionsWanted):
            if not await turns.attend(step, wanted.prompts, ports.presence):
                return
            continue
        if isinstance(wanted, CardsWanted):
            await _deal(step, ports, wanted)
        elif isinstance(wanted, ReshuffleWanted):
            await _reshuffle(step, ports, wanted)
        elif isinstance(wanted, RanksWanted):
            ranked = await ports.evaluator.rank(wanted.hands)
            step.record_play(engine.supply_ranks(ranked, show=showing.seats_that_show(step)))
        else:
            # Looping on would hang every table of the replica. This freezes one.
            raise RuntimeError("the hand is not over and waits for nothing")
        # A clock starts when its prompt is issued, however long the service took.
        step.now = ports.clock()
    settlement.settle_hand(step)


async def _deal(step: Step, ports: Ports, wanted: CardsWanted) -> None:
    hand = step.hand
    slots = bytes(hand.order[wanted.position : wanted.position + wanted.count])
    cards, salts = await ports.dealer.open(hand.began.statement, hand.decks[-1], slots)
    events = hand.engine.supply_cards(tuple(cards))
    step.record(facts.CardsOpened(wanted.position, cards, salts))
    step.record_play(events)


async def _reshuffle(step: Step, ports: Ports, wanted: ReshuffleWanted) -> None:
    hand = step.hand
    cards = bytes(wanted.cards)
    deck = await ports.dealer.reshuffle(hand.began.statement, hand.decks[-1], cards)
    step.record(facts.DeckAdded(deck.commitment, deck.sealed, _storable(step, deck).pledge))
    step.record_play(hand.engine.supply_reshuffle())


def _storable(step: Step, deck: NewDeck) -> NewDeck:
    """Without what the room's format cannot hold yet."""
    return deck if step.format >= formats.RECEIPTS else NewDeck(deck.commitment, deck.sealed)
