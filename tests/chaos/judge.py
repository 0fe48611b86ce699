"""Holds the room to what its clients wrote down."""

from collections import Counter, defaultdict

from dealerd.api.v1 import ledger_pb2, tournaments_pb2
from dealerd.api.v1.events_pb2 import RESHUFFLE_CAUSE_REDEAL
from dealerd.api.v1.hands_pb2 import GetHandRequest, ListHandsRequest
from dealerd.api.v1.wallet_pb2 import GetStatementRequest
from dealerd.fairness.receipts import breaks_in
from dealerd.formats.pledge_messages import receipt_from_proto
from dealerd_services.cli.common.lists import collect
from dealerd_services.room_audit import audit_room
from tests.support.club import FUNDS, told
from tests.support.streams import published_hands
from tests.support.waiting import wait_until


def check_updates(records):
    """Gives each finished hand's summary."""
    answers, summaries = {}, {}
    for table_id, updates in records.updates.items():
        first = updates[0].sequence
        assert [each.sequence for each in updates] == list(range(first, first + len(updates))), (
            f"{table_id} has a gap"
        )
        assert not told(updates, "timed_out"), f"somebody was timed out at {table_id}"
        for update in updates:
            for prompt_id in update.answered_prompt_ids:
                assert (
                    answers.setdefault((table_id, prompt_id), update.sequence) == update.sequence
                ), "an action stands twice"
        summaries |= {
            (table_id, each.summary.number): each.summary for each in told(updates, "hand_ended")
        }
    for table_id, prompt_id, sequence in records.acknowledged:
        assert answers.get((table_id, prompt_id)) == sequence, (
            "an acknowledged action does not stand"
        )
    return summaries


async def check_cards(records, summaries):
    def secrets(updates):
        return [secret for update in updates for part in update.private for secret in part.secrets]

    for player, hand in records.hands:
        summary = hand.summary
        key = (summary.table_id, summary.number)
        assert summary == summaries[key], "two clients saw different ends of a hand"
        if any(each.player_id == player.id for each in summary.players):
            stored = await player.hands.GetHand(GetHandRequest(table_id=key[0], number=key[1]))
            assert secrets(stored.updates) == secrets(hand.updates), f"the cards of {key} changed"


def check_verdicts(records):
    """Gives how many of the players' views of hands got each verdict."""
    counts = Counter()
    for player, hand in (*records.hands, *records.tournament_hands):
        cut = {each.seat for deck_cut in told(hand.updates, "deck_cut") for each in deck_cut.cuts}
        seats = told(hand.updates, "hand_started")[0].statement.seats
        due = {each.seat for each in seats if each.sealed_cut or each.player_id == player.id}
        causes = {each.cause for each in told(hand.updates, "reshuffled")}
        if hand.summary.voided:
            kind = "void"
        elif causes - {RESHUFFLE_CAUSE_REDEAL}:
            kind = "reshuffled"
        elif not cut or due - cut:
            kind = "short of a cut"
        else:
            kind = "verified"
        where = (hand.summary.table_id, hand.summary.number, hand.problem)
        assert hand.verdict == ("verified" if kind == "verified" else "unchecked"), where
        counts[kind] += 1
    return counts


async def check_jetstream(club):
    dealt = {
        (each.table_id, each.number)
        for each in await collect(club.staff.hands.ListHands, ListHandsRequest(), "hands")
    }

    async def all_published():
        latest = Counter()
        receipts = defaultdict(list)
        for notice in await published_hands(club.room.nats_url):
            receipts[notice.table_id].append(receipt_from_proto(notice.hand.receipt))
            assert notice.hand.number <= latest[notice.table_id] + 1, (
                f"{notice.table_id} is out of order"
            )
            latest[notice.table_id] = max(notice.hand.number, latest[notice.table_id])
        assert not [each for chain in receipts.values() for each in breaks_in(chain)]
        return all(number <= latest[table_id] for table_id, number in dealt)

    await wait_until(all_published, "every hand to reach JetStream")
    return len(dealt)


async def check_money(club, players, records, summaries):
    owed = Counter({player.id: FUNDS for player in players})
    house = 0
    for summary in summaries.values():
        house += summary.rake
        owed.update(
            {each.player_id: each.finishing_stack - each.starting_stack for each in summary.players}
        )
    for view in records.tournaments:
        info, rebuy = view.tournament, view.tournament.config.rebuy
        assert (info.status, info.note) == (tournaments_pb2.TOURNAMENT_STATUS_FINISHED, "")
        assert [each.stack for each in view.standings if each.stack] == [info.chips], (
            "a stack was lost or doubled"
        )
        assert sum(each.prize for each in view.standings) == info.prize_pool
        for entry in view.standings:
            paid = info.config.buy_in + info.config.fee + entry.rebuys * (rebuy.cost + rebuy.fee)
            owed[entry.player_id] += entry.prize - paid
            house += paid - entry.prize
    for player in players:
        assert await club.balance(player) == owed[player.id], f"{player.id} has the wrong balance"
        lines = await collect(player.wallet.GetStatement, GetStatementRequest(), "lines")
        bought = -sum(
            line.amount for line in lines if line.kind == ledger_pb2.TRANSACTION_KIND_BUY_IN
        )
        assert bought == records.bought[player.id], (
            f"{player.id} was charged for other chips than they bought"
        )
    audit = await audit_room(club.staff)
    [totals] = audit.ledger.totals
    assert (audit.problems, totals.rake - totals.guarantees) == ([], house)
    assert totals.players + totals.rake == totals.deposits + totals.guarantees
