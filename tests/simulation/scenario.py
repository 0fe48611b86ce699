"""One seed's evening, and what must be true at its end."""

import asyncio
import hashlib
from collections import Counter, defaultdict
from itertools import pairwise
from random import Random

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.api.v1.updates_pb2 import TableSnapshot, TableUpdate
from dealerd.client.checking.check import check_hand
from dealerd.client.checking.keys import DealerKeys
from dealerd.client.checking.memory import TableMemory
from dealerd.client.checking.witness import Witness
from dealerd.fairness.receipts import Link, breaks_in
from dealerd.formats.pledge_messages import receipt_from_proto
from dealerd.poker import catalogue, stakes_of, stakes_of_size
from dealerd.runtime.errors import Refused
from dealerd.runtime.generations import first_hand
from dealerd_services.table import formats
from dealerd_services.table.metrics import RELOADS
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.config import Config, Timing
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import SeatStatus
from dealerd_services.table.play.views.snapshot import encode_snapshot
from tests.poker.random_play import random_rotation
from tests.simulation import bars, bomb_pots, home_rules, new_terms, rewinds, stakes
from tests.simulation.clock import FakeTimeLoop, clock
from tests.simulation.people import Admin, Player
from tests.simulation.rake_shares import check_rake_shares
from tests.simulation.room import Room
from tests.simulation.safeguards import taken_out

SECONDS = 60
ASKING_SEEDS = range(101, 2**63, 5)
"""Their admins ask the players about every change of terms."""
TABLES = ("north", "south")
TIMING = Timing(2, 1, 1, pause=0.2, cut=0.7, return_window=5, absence=8, seat_hold=2)


def simulate(seed, without=None):
    """Gives a digest of all that was told, and some counts. `without` takes a safeguard out."""
    with asyncio.Runner(loop_factory=FakeTimeLoop) as runner, taken_out(without):
        try:
            evening = _evening(
                Random(seed),
                without,
                seed % 3 == 2,
                asking=seed in ASKING_SEEDS,
                capped=seed in stakes.SEEDS,
                home=seed in home_rules.SEEDS,
                bombs=seed in bomb_pots.SEEDS,
            )
            outcome = runner.run(_until_a_fault(evening))
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise AssertionError(f"seed {seed} fails: {error!r}"[:2000]) from error
    return outcome


async def _until_a_fault(evening):
    """A broken table may reload ten times a second for the rest of the evening."""
    before, task = _faults_so_far(), asyncio.create_task(evening)
    while not task.done():
        await asyncio.wait([task], timeout=5)
        assert _faults_so_far() == before, "a table had a fault"
    return task.result()


def _faults_so_far():
    [faults] = RELOADS.labels("fault").collect()
    return faults.samples[0].value


def random_config(rng, stakes_options=False):
    game, seats = rng.choice(catalogue()), rng.randint(2, 4)
    limit = rng.choice(game.limits or [None])
    rules = random_rotation(rng, game.id, limit, seats, stakes_options=stakes_options).games[0]
    sizes = stakes_of_size(game.id, None, 10) if game.rotation else stakes_of(rules)
    limit, options = (None, ()) if game.rotation else (rules.limit, rules.options)
    return Config("", game.id, limit, sizes, options, seats, TIMING, "PLAY", 30, 200, rules.rake)


async def _evening(
    rng, without, held_outside, *, asking=False, capped=False, home=False, bombs=False
):
    deposits = {f"p{number}": rng.choice([100, 1000, 5000]) for number in range(5)}
    room, done = Room(rng, deposits, without, held_outside), asyncio.Event()
    room.bars_may_change = True
    admin_kind = new_terms.AskingAdmin if asking else Admin
    player_kind = new_terms.AskedPlayer if asking else Player
    if capped:
        player_kind, room.format = stakes.Straddler, formats.NEWEST
    if home or bombs:
        room.format = formats.NEWEST
    admins = [admin_kind(room, "admin", table_id) for table_id in TABLES]
    room.network.trouble = rng.choice([0, 0.02, 0.05, 0.1])
    for admin in admins:
        admin.config = random_config(rng, capped)
        if home:
            admin.config = home_rules.with_home_rules(admin.config, rng, admin is admins[0])
        if capped and admin is admins[0]:
            admin.config = stakes.with_stakes(admin.config, rng)
        if bombs:
            admin.config = bomb_pots.with_bomb_pots(admin.config, rng)
        assert not isinstance(
            await admin.send(commands.Create(*admin.signed(), "", admin.config)), Refused
        )
    room.web.fail(clock() + rng.uniform(0, SECONDS), rng.uniform(0, 15))
    async with asyncio.TaskGroup() as tasks:
        faults = [tasks.create_task(lose()) for lose in (room.lose_owners, room.lose_databases)]
        barring = room.bars.come_and_go(rng, list(deposits), room.network.faults)
        faults.append(tasks.create_task(barring))
        players = [player_kind(room, name, at) for name in deposits for at in TABLES]
        for person in [*admins, *players]:
            tasks.create_task(person.live(done))
        await asyncio.sleep(SECONDS)
        for fault in faults:
            fault.cancel()
        room.calm_down()
        await asyncio.sleep(5)
        done.set()
    room.bars_may_change = False
    for admin in admins:
        await admin.send(commands.AuditSeats())
        await admin.send(commands.Close(*admin.signed(), ""))
    await asyncio.sleep(600)
    return _judge(room, deposits, asking)


def _judge(room, deposits, asking=False):
    assert not any(table.was_unreadable for table in room.database.tables.values())
    journals = {
        name: {
            n: room.sealer.open_entry(name, n, blob)
            for n, blob in room.database.tables[name].entries.items()
        }
        for name in TABLES
    }
    histories = {name: rewinds.whole_history(room, name) for name in TABLES}
    rewinds.check_transaction_ids(room)
    digest = hashlib.sha256()
    for table_id, view in room.published:
        assert histories[table_id][view.sequence].view == view, "what was told was never stored"
        digest.update(view.seen_by(deposits))
    counts = Counter(room.network.faults)
    results = Counter(deposits)
    for table_id in TABLES:
        rewinds.check_no_hand_goes_on(journals[table_id])
        counts["voided by a rewind"] += rewinds.check_nothing_comes_twice(histories[table_id])
        counts["lost steps"] += len(histories[table_id]) - len(journals[table_id])
        _check_answers(room, table_id, journals[table_id])
        counts.update(excused=_check_web_outage(room.web, journals[table_id]))
        counts.update(withdrawn=_check_withdrawn_sits(journals[table_id]))
        counts.update(quiet=_check_quiet_answers(room, table_id, journals[table_id]))
        counts["removed by a bar"] += bars.check_nobody_barred_is_dealt_in(
            room, table_id, histories[table_id], TIMING.cut
        )
        counts += _check_hands(room, table_id, journals[table_id], results)
        if asking:
            counts += new_terms.check_nobody_plays_at_terms_unseen(
                room, table_id, journals[table_id]
            )
        counts += stakes.check_stakes(journals[table_id])
        counts += bomb_pots.check_bomb_pots(journals[table_id])
        counts += home_rules.check_showdowns(journals[table_id])
        counts += check_rake_shares(journals[table_id])
        check_verdicts(room, table_id, histories[table_id])
    held = {
        account[1]: amount
        for account, amount in room.ledger.balances.items()
        if account[0] == "player"
    }
    assert held == dict(results), "a balance is not its deposit plus its hands"
    assert sum(held.values()) + room.ledger.balances["rake",] == sum(deposits.values())
    assert all(room.database.tables[name].listing.closed for name in TABLES), "a table cannot close"
    assert not room.replicas[-1].host.actors, "an idle table stays loaded"
    return digest.hexdigest(), counts


def _check_answers(room, table_id, journal):
    effects = defaultdict(list)
    for sequence, entry in journal.items():
        for fact in entry.facts:
            assert not (isinstance(fact, facts.StatusSet) and fact.frozen), "a table froze"
            if isinstance(fact, facts.TurnEnded):
                effects[fact.request].append(sequence)
            elif (
                isinstance(fact, facts.IntentOpened)
                and room.ledger.answers[fact.intent.id][1] is None
            ):
                effects[fact.intent.request].append(sequence)
    first = {}
    for at, command, outcome in room.answered:
        if at != table_id or not isinstance(command, commands.Identified):
            continue
        refused, request = isinstance(outcome, Refused), command.request()
        if _is_lost(room, table_id, command, outcome):
            assert len(effects[request]) <= 1, f"{command} took effect twice"
            continue
        if isinstance(command, commands.Act):
            assert effects[request] == ([] if refused else [outcome.sequence]), (command, outcome)
            continue
        if refused and outcome.reason == "SIT_WITHDRAWN":
            assert len(effects[request]) <= 1, command
        elif isinstance(command, commands.Sit | commands.AddChips):
            assert len(effects[request]) == (not refused), (command, outcome)
        said = outcome.reason if refused else outcome
        assert first.setdefault(request, said) == said, f"{command} got two answers"


def _is_lost(room, table_id, command, outcome):
    """Whether a rewind has lost the answer, so that a repeat is judged afresh."""
    if isinstance(command, commands.Act):
        lost = dict(room.standby.lost_entries[table_id])
        return not isinstance(outcome, Refused) and outcome.sequence in lost
    return (table_id, command.caller, command.request_id) in room.standby.lost_requests


def _check_web_outage(web, journal):
    """No turn that met the outage of its player's way in is timed out."""
    [(start, end)] = web.outages
    seats, turns, excused = {}, {}, 0
    for _, entry in sorted(journal.items()):
        for fact in entry.facts:
            if isinstance(fact, facts.SeatSet):
                seats[fact.seat.number] = fact.seat.player_id
            elif isinstance(fact, facts.TurnSet) and seats[fact.turn.seat] in web.players:
                excused += fact.turn.prompt_id in turns and start <= entry.time <= end
                turns[fact.turn.prompt_id] = fact.turn
            elif isinstance(fact, facts.TurnEnded) and fact.timed_out and fact.prompt_id in turns:
                turn = turns[fact.prompt_id]
                assert turn.deadline < start or turn.started > end, turn
    return excused


def _check_withdrawn_sits(journal):
    """A seat that was given up before it was paid for is never dealt in."""
    seats, withdrawn = {}, set()
    for _, entry in sorted(journal.items()):
        for fact in entry.facts:
            if isinstance(fact, facts.SeatSet):
                before, seat = seats.get(fact.seat.number), fact.seat
                if before and before.awaits_buy_in and seat.status is SeatStatus.LEAVING:
                    withdrawn.add(seat.sitting)
                seats[seat.number] = seat
            elif isinstance(fact, facts.HandBegan):
                assert withdrawn.isdisjoint(seats[n].sitting for n in fact.lineup.dealt_in)
    return len(withdrawn)


def _check_quiet_answers(room, table_id, journal):
    """Each choice that got no update is in the entry after it, unless its seat chose again."""
    choices = defaultdict(set)
    for at, command, outcome in room.answered:
        if at == table_id and getattr(outcome, "quiet", False):
            if _is_lost(room, table_id, command, outcome):
                continue
            kind = facts.ShowAsked if type(command) is commands.ShowCards else facts.PreActionSet
            chosen = getattr(command, "pre_action", None)
            following = min(n for n in journal if n > outcome.sequence)
            choices[following, kind, command.caller].add(chosen)
    for (sequence, kind, caller), chosen in choices.items():
        kept = [fact for fact in journal[sequence].facts if type(fact) is kind]
        assert kept, f"{caller}'s quiet choice before {sequence} is lost"
        if kind is facts.PreActionSet:
            assert chosen & {fact.pre_action for fact in kept}
            assert caller in journal[sequence].view.private
    return len(choices)


def _check_hands(room, table_id, journal, results):
    table = room.database.tables[table_id]
    began = (fact for entry in journal.values() for fact in entry.facts)
    firsts = {first_hand(each.generation) for each in began if type(each) is facts.GenerationBegan}
    for last, number in pairwise([0, *(hand.number for hand in table.hands)]):
        assert number - 1 in {last, *firsts}, "hand numbers have a gap"
    assert sum(notice.subject.endswith(".hand") for notice in table.notices) == len(table.hands)
    counts, receipts = Counter(), []
    for hand in table.hands:
        summary = HandSummary.FromString(hand.summary)
        counts.update(hands=1, voids=summary.voided, raked=summary.rake > 0)
        views = room.sealer.open_hand(table_id, hand.number, hand.record).views
        assert views == [journal[view.sequence].view for view in views], "a record is not as told"
        for player in summary.players:
            results[player.player_id] += player.finishing_stack - player.starting_stack
        if summary.HasField("receipt"):
            receipts.append(receipt_from_proto(summary.receipt))
    for link, earlier, later in breaks_in(receipts):
        assert (link, later.previous) == (Link.NEW_GENERATION, earlier.hash), "the chain is broken"
    counts.update(receipts=len(receipts))
    return counts


def check_verdicts(room, table_id, journal):
    """Whoever was dealt in checks the hand as a client does, and never catches the room."""
    views = [entry.view for _, entry in sorted(journal.items())]
    for player_id in sorted({player_id for view in views for player_id in view.private}):
        witness, keys = Witness(TableMemory(table_id, player_id)), DealerKeys()
        for view in views:
            if state := room.database.first_checkpoints.get((table_id, view.sequence)):
                table = room.sealer.open_checkpoint(table_id, view.sequence, state)
                snapshot = encode_snapshot(LoadedTable(table, view.sequence), {player_id}, now=0)
                witness.take_snapshot(TableSnapshot.FromString(snapshot))
                continue
            for hand in witness.take_update(TableUpdate.FromString(view.seen_by({player_id}))):
                if hand.seat:
                    checked = check_hand(hand, witness.memory, keys)
                    assert not checked.caught, (table_id, hand.started.number, checked.problem)
