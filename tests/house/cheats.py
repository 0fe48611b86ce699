"""What a house with all the keys can try on the player p1.

Each cheat gives its script. It names the verdict that the last hand must get, and words of it.
"""

from unittest.mock import patch

from msgspec.structs import replace

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.events_pb2 import Event, HandEnded
from dealerd.api.v1.prompts_pb2 import Action, AdvanceAction
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.fairness import seal_cut, verify
from dealerd.formats.pledge_messages import receipt_from_proto, receipt_to_proto
from dealerd.formats.proofs import build_proof
from dealerd_services.table.play import commands
from tests.house import dealers
from tests.house.script import script_of
from tests.simulation.fakes import KEYS, SIGNER
from tests.support.club import told
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import greedy

CHEATS = {}
NEW_KEY = "new:" + "n" * 40


def cheat(verdict, words):
    def register(play):
        CHEATS[play.__name__] = (play, verdict, words)
        return play

    return register


def played(hands=1, game="holdem", player="p1", table=MemoryTable, **options):
    """Everybody checks and calls."""
    with table(game, **options) as table:
        for _ in range(hands):
            table.finish()
        return script_of(table, player)


def winner_of(script):
    return script.told("pot_awarded")[-1].seat


def until(condition, make):
    """The first seed's script that suits."""
    return next(script for seed in range(100) if condition(script := make(seed)))


def to_the_river(table):
    while len(table.told("board_dealt")) < 3:
        table.play("check" if table.prompt().can_check else "call")


# The deal


class OtherShill(MemoryTable):
    """The same deck, with another seal for p2."""

    def _seal(self, player):
        sealed = super()._seal(player)
        if player == "p2":
            cut = self._cuts.pop(sealed)[::-1]
            sealed = seal_cut(self.id, player, cut)
            self._cuts[sealed] = cut
        return sealed


def switched(first, table, *, by_snapshot):
    """The first script until p1 has revealed, and then the other table's hand."""
    table.turn()
    snapshot, after = table.snapshot("p1"), table.views[-1].sequence
    table.finish()
    second = script_of(table)
    start = first.place_of("hand_started")
    rest = [snapshot, *second.steps[second.steps.index(table.updates("p1", after - 1)[0]) + 1 :]]
    first.steps[start + 1 :] = rest if by_snapshot else second.steps[start:]
    return first if by_snapshot else first.renumbered()


@cheat("caught", "started again")
def signs_a_new_statement_over_the_same_root():
    first = played()
    [honest] = first.told("hand_started")
    with OtherShill() as table:
        assert table.start().commitment.root == honest.commitment.root
        assert table.start().statement != honest.statement
        return switched(first, table, by_snapshot=True)


@cheat("caught", "started again")
def starts_again_with_another_deck():
    with MemoryTable(services=dealers.OtherDecks) as table:
        return switched(played(), table, by_snapshot=False)


@cheat("caught", "started again")
def swaps_the_deck_by_a_snapshot():
    with MemoryTable(services=dealers.OtherDecks) as table:
        return switched(played(), table, by_snapshot=True)


def misnamed():
    with MemoryTable(players=0) as table:
        table.sit("p1 ", 1000)
        table.sit("p2", 1000)
        table.finish()
        script = script_of(table, "p1 ")
    script.player_id = "p1"
    for part in (part for update in script.updates for part in update.private):
        part.player_id = "p1"
    return script


@cheat("caught", "not as the dealer signed")
def names_the_player_with_a_space():
    return misnamed()


@cheat("caught", "does not sit there")
def names_the_player_with_a_space_only_in_the_hand():
    script = misnamed()
    for seat in script.told("seat_changed"):
        seat.player_id = seat.player_id.strip()
    return script


def with_aimed_decks(game, players, play):
    with MemoryTable(game, players=players, services=dealers.AimsFurtherDecks) as table:
        table.turn()
        table.services.cuts = table.loaded.hand.cuts
        while not table.has_ended(1):
            play(table)
        assert table.told("reshuffled")
        return script_of(table)


@cheat("caught", "redeal is not from the deck that was pledged")
def aims_a_redeal():
    return with_aimed_decks("jacks-or-better", 2, MemoryTable.finish)


@cheat("unchecked", "redeal was not fixed")
def aims_a_redeal_and_gives_no_pledge_for_it():
    script = aims_a_redeal()
    for reshuffled in script.told("reshuffled"):
        reshuffled.ClearField("pledge")
    return script.signed_again()


@cheat("unchecked", "reshuffled cards")
def aims_a_reshuffle():
    return with_aimed_decks("badugi", 6, lambda table: table.play_randomly(greedy))


@cheat("caught", "is not the one that deck 0 lists")
def deals_two_players_the_same_card():
    """p1 sees each card once, so only the second list can tell."""

    for seed in range(100):
        with (
            patch("dealerd.poker.dealing._check_supply"),
            MemoryTable(players=6, seed=seed, services=dealers.DealsEachCardTwice) as table,
        ):
            table.finish(folding=True)
            script, dealt = script_of(table), table.services.dealt
        own = dealt[[each.seat for each in script.told("cards_dealt")].index(1) :: 6]
        # The list has room for one slot of a card, and names the later.
        unlisted = any(card == mine and slot > at for card, slot, _ in dealt for mine, at, _ in own)
        if unlisted and own[0][0] != own[1][0]:
            break
    [secret] = [s for update in script.updates for part in update.private for s in part.secrets]
    for card, (_, slot, salt) in zip(secret.cards, own, strict=True):
        card.opening.slot, card.opening.salt = slot, salt
    verify(build_proof(script.updates, "p1"))
    return script


@cheat("unchecked", "what the deck was made of")
def poses_as_an_older_room():
    return played(services=dealers.PledgesNothing)


@cheat("unchecked", "no cut of yours")
def ignores_the_first_seal():
    class Forgetful(MemoryTable):
        def _seal(self, player):
            sealed = super()._seal(player)
            return b"" if player == "p1" else sealed

    return played(table=Forgetful)


def without_the_cut_of(player):
    class Deaf(MemoryTable):
        def post(self, command, reply=lambda _: None):
            if command.caller != player:
                super().post(command, reply)

    return played(table=Deaf)


@cheat("unchecked", "your cut was late or left out")
def ignores_the_players_cut():
    return without_the_cut_of("p1")


@cheat("unchecked", "cut of seat 2 was late or withheld")
def has_a_shill_withhold():
    return without_the_cut_of("p2")


# The keys and the receipts


def with_second_hand_by(keys):
    with MemoryTable() as table:
        table.finish()
        dealers.with_keys(table.services, keys)
        table.finish()
        return script_of(table)


@cheat("unchecked", "did not sign its new one")
def signs_with_a_key_for_the_occasion():
    return with_second_hand_by(NEW_KEY)


@cheat("unchecked", "did not sign its new one")
def forges_the_old_keys_word():
    script = with_second_hand_by(f"{NEW_KEY},other:{'o' * 40}")
    first, second = script.told("hand_started")
    second.pledge.endorsements[0].signer = first.commitment.public_key
    return script


@cheat("caught", "pinned")
def signs_with_a_key_that_is_not_pinned():
    script = with_second_hand_by(f"{NEW_KEY},{KEYS}")
    script.pinned_keys = [script.told("hand_started")[0].commitment.public_key]
    return script


def with_last_receipt(**changes):
    script = played(hands=2)
    message = script.told("hand_ended")[-1].summary.receipt
    receipt = replace(receipt_from_proto(message), **changes)
    signature = SIGNER.sign(receipt.key.public_key, receipt.message)
    message.CopyFrom(receipt_to_proto(replace(receipt, signature=signature)))
    return script


@cheat("caught", "not of one history")
def goes_on_from_another_players_history():
    other = played(services=dealers.OtherDecks).told("hand_ended")[0].summary.receipt
    return with_last_receipt(previous=receipt_from_proto(other).hash)


@cheat("unchecked", "new history")
def hides_a_fork_in_a_new_generation():
    return with_last_receipt(generation=1, previous=bytes(32))


@cheat("caught", "another hand than the one you saw")
def signs_the_receipt_of_another_hand():
    return with_last_receipt(transcript=bytes(32))


@cheat("unchecked", "no receipt")
def gives_no_receipt():
    script = played()
    script.told("hand_ended")[0].summary.ClearField("receipt")
    return script


# The result


@cheat("caught", "the rules call for")
def pays_the_loser():
    def make(seed):
        always_show = Preferences(always_show=True)
        return played(seed=seed, services=dealers.RanksBackwards, preferences=always_show)

    return until(lambda script: len(script.told("pot_awarded")) == 1, make)


@cheat("caught", 'sent "hand mucked 1"')
def mucks_the_winner():
    def make(seed):
        return played(seed=seed, services=dealers.RanksBackwards)

    return until(lambda script: [e.seat for e in script.told("hand_mucked")] == [1], make)


def raked_at_ten_percent(*told_as_five):
    script = played(rake=Rake(basis_points=1000))
    script.steps[0].table.config.rake.basis_points = 500
    for info in script.told("table_changed"):
        info.config.rake.basis_points = 500
    for kind in told_as_five:
        script.told(kind)[0].rake.basis_points = 500
    return script.signed_again()


@cheat("caught", "not the table's")
def states_a_higher_rake_for_one_hand():
    return raked_at_ten_percent()


@cheat("caught", "pot awarded")
def takes_more_rake_than_it_states():
    return raked_at_ten_percent("hand_started")


@cheat("caught", "board dealt 1")
def labels_the_river_as_another_runs():
    script = played()
    script.told("board_dealt")[-1].run = 1
    return script.signed_again()


@cheat("unchecked", "voided")
def voids_on_the_river():
    with MemoryTable() as table:
        to_the_river(table)
        table.manage(commands.Void, 1)
        return script_of(table)


@cheat("caught", "voided after it was decided")
def sets_voided_skips_the_cut_and_pays():
    script = without_the_cut_of("p1")
    script.told("hand_ended")[0].summary.voided = True
    return script.signed_again()


@cheat("caught", "started the hand with")
def takes_chips_between_hands():
    with MemoryTable() as table:
        table.finish()
        seats = table.loaded.table.seats
        seats[1] = replace(seats[1], stack=seats[1].stack - 100)
        table.finish()
        return script_of(table)


@cheat("unchecked", "your stack fell")
def takes_chips_behind_a_snapshot():
    with MemoryTable() as table:
        table.finish()
        seats = table.loaded.table.seats
        seats[1] = replace(seats[1], stack=seats[1].stack - 100)
        snapshot = table.snapshot("p1")
        table.finish()
        script = script_of(table)
    script.steps.insert(script.place_of("hand_started", 1), snapshot)
    return script


@cheat("caught", "did not move on")
def keeps_the_big_blind_on_one_seat():
    with MemoryTable(players=3) as table:
        table.finish()
        before = table.loaded.table.positions
        table.finish()
        table.loaded.table.positions = before
        table.finish()
        return script_of(table)


# The player's own part


def with_last_action(change):
    """p1 calls a bet on the river, as the table has it. `change` gives what they really sent."""
    with MemoryTable() as table:
        to_the_river(table)
        table.play_until_turn_of(2)
        table.play("raise 500, call")
        script = script_of(table)
    place = max(n for n, step in enumerate(script.steps) if isinstance(step, api.ActRequest))
    script.steps[place : place + 1] = change(script.steps[place])
    return script


@cheat("caught", "another action than the one you sent")
def turns_a_fold_into_a_call():
    def fold(request):
        return [api.ActRequest(prompt_id=request.prompt_id, action=Action(fold=True))]

    return with_last_action(fold)


@cheat("unchecked", "not sent from here")
def calls_for_the_player():
    return with_last_action(lambda request: [])


@cheat("caught", "other choices")
def understates_the_price_of_a_call():
    script = with_last_action(lambda request: [request])
    prompts = [part.prompt for update in script.updates for part in update.private]
    next(prompt for prompt in prompts if prompt.call == 500).call = 5
    return script


def timed_out_on_the_river():
    with MemoryTable() as table:
        to_the_river(table)
        table.play_until_turn_of(2)
        table.play("raise 500")
        prompt_id = table.prompt(1).id
        table.let_time_out(1)
        return script_of(table), prompt_id


@cheat("unchecked", "though you had sent an action")
def ignores_a_call():
    script, prompt_id = timed_out_on_the_river()
    call = api.ActRequest(prompt_id=prompt_id, action=Action(call=True))
    script.steps.insert(script.place_of("timed_out"), call)
    return script


@cheat("unchecked", "before you had had your time")
def times_the_player_out_at_once():
    script, _ = timed_out_on_the_river()
    for update in script.updates:
        update.time.CopyFrom(script.steps[0].time)
    return script


@cheat("unchecked", "without asking")
def folds_the_player_as_absent():
    with MemoryTable() as table:
        table.turn()
        table.ask("p1", commands.Leave, False)
        if not table.has_ended(1):
            table.finish()
        return script_of(table)


@cheat("unchecked", "without asking")
def plays_a_choice_in_advance_that_was_withdrawn():
    with MemoryTable() as table:
        table.play_until_turn_of(2)
        table.act_in_advance("p1", AdvanceAction(check_or_fold=True))
        table.note_sent("p1", api.ActInAdvanceRequest(seen_sequence=table.views[-1].sequence))
        table.play("raise 500")
        return script_of(table)


# The stream


def with_snapshot_on_the_river():
    with MemoryTable() as table:
        to_the_river(table)
        snapshot = table.snapshot("p1")
        table.finish()
        script = script_of(table)
    script.steps.insert(script.place_of("board_dealt", 2) + 1, snapshot)
    return script, snapshot


@cheat("caught", "changed its story")
def shows_one_flop_and_then_takes_it_back():
    script, _ = with_snapshot_on_the_river()
    flop = script.told("board_dealt")[0].cards[0]
    flop.name = "As" if flop.name != "As" else "Ks"
    return script


@cheat("caught", "a snapshot showed other")
def shows_other_cards_in_a_snapshot():
    script, snapshot = with_snapshot_on_the_river()
    snapshot.private[0].holding.names[0] = (
        told(snapshot.hand.updates, "board_dealt")[0].cards[0].name
    )
    return script


@cheat("caught", "a snapshot showed other")
def shows_another_stack_in_a_snapshot():
    script, snapshot = with_snapshot_on_the_river()
    snapshot.hand.seats[1].stack = 1
    return script


def with_the_end_missed():
    with MemoryTable() as table:
        table.finish()
        script, snapshot = script_of(table), table.snapshot("p1")
        updates = table.hand(1, "p1").updates
    heard = script.steps[: script.place_of("deck_cut") + 1]
    unheard = script.steps[len(heard) :]
    script.steps = [*heard, *(s for s in unheard if not isinstance(s, TableUpdate)), snapshot]
    script.hands[1] = updates
    return script


@cheat("unchecked", "cannot be fetched")
def makes_a_hand_vanish():
    script = with_the_end_missed()
    script.hands.clear()
    return script


@cheat("caught", "changed its story")
def has_another_hand_on_record():
    script = with_the_end_missed()
    with MemoryTable(services=dealers.OtherDecks) as table:
        table.finish()
        script.hands[1] = table.hand(1, "p1").updates
    return script


@cheat("caught", "never started")
def settles_a_hand_that_was_not_played():
    script = played()
    ended = HandEnded(summary=script.told("hand_ended")[0].summary)
    ended.summary.number = 2
    script.steps.append(TableUpdate(table_id=script.table_id, events=[Event(hand_ended=ended)]))
    return script.renumbered()
