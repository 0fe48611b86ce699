"""The verdict on a hand: its deal, its result, and its receipt."""

from collections.abc import Iterator
from typing import Any

from dealerd.api.v1.events_pb2 import RESHUFFLE_CAUSE_REDEAL
from dealerd.client.checking import bomb_pots, mix_turns, own_actions, terms
from dealerd.client.checking.cuts import is_same_start
from dealerd.client.checking.keys import DealerKeys
from dealerd.client.checking.memory import OwnStack, TableMemory
from dealerd.client.checking.replay import OwnTurn, replay
from dealerd.client.checking.seen_hand import REWRITTEN, WITHHELD, SeenHand, shows_play
from dealerd.client.checking.verdict import FinishedHand
from dealerd.fairness import TEST_KEY, BadProof, Proof, RevealedCut, verify
from dealerd.fairness.pledges import check_pledges, is_pledged_redeal
from dealerd.fairness.published_key import SIGNED_BY_TEST_KEY
from dealerd.fairness.receipts import Link, Receipt, check_receipt, link_between
from dealerd.fairness.verifier import verify_sandbox_hand
from dealerd.formats.pledge_messages import pledge_from_proto, receipt_from_proto
from dealerd.formats.proofs import build_proof
from dealerd.formats.transcript import transcript_hash
from dealerd.poker import HandSetup


def check_hand(hand: SeenHand, memory: TableMemory, keys: DealerKeys) -> FinishedHand:
    """It also brings the memory up to this hand."""
    check = _Check(hand, memory, keys)
    summary, updates = check.summary, hand.updates
    try:
        doubts = dict.fromkeys(check.doubts())
    except BadProof as error:
        return FinishedHand(summary, updates, check.proof, str(error), caught=True)
    finally:
        check.remember()
    return FinishedHand(summary, updates, check.proof, "; ".join(doubts), check.own_cut)


def unchecked_hand(hand: SeenHand, why: str) -> FinishedHand:
    """The verdict on a hand whose end is not to be had."""
    if hand.faults:
        return FinishedHand(hand.summary, hand.updates, problem=hand.faults[0], caught=True)
    return FinishedHand(hand.summary, hand.updates, problem=why)


class _Check:
    """Each part yields what it could not check, and raises `BadProof` at what is false."""

    def __init__(self, hand: SeenHand, memory: TableMemory, keys: DealerKeys) -> None:
        self._is_withheld = hand.is_withheld
        self._hand = hand.as_spectator() if self._is_withheld else hand
        self._memory = memory
        self._keys = keys
        self._events = [event for update in hand.updates for event in update.events]
        self._trusted = False
        self._has_test_key = hand.started.commitment.public_key == TEST_KEY
        self.proof: Proof | None = None
        self.own_cut = False
        self.summary = hand.summary

    def doubts(self) -> Iterator[str]:
        self._check_binding()
        yield from self._check_test_key()
        self.proof = proof = build_proof(self._hand.updates, self._hand.player_id)
        if self._is_withheld:
            yield WITHHELD
        if self.summary.voided:
            yield "the house voided the hand"
        yield from self._check_deal(proof)
        yield from self._check_decks(proof)
        yield from self._check_receipt()
        yield from self._check_result()

    def remember(self) -> None:
        memory, started = self._memory, self._hand.started
        is_late = memory.stack and memory.stack.hand_number > started.number
        for player in self.summary.players:
            if player.player_id == memory.player_id and not is_late:
                memory.stack = OwnStack(started.number, player.finishing_stack)
        if self.summary.players and not self.summary.voided:
            bomb_pots.remember(self._hand, memory)

    def _told(self, kind: Any) -> list[Any]:
        return [getattr(event, kind) for event in self._events if event.HasField(kind)]

    def _check_binding(self) -> None:
        hand = self._hand
        starts = self._told("hand_started")
        if hand.faults:
            raise BadProof("play", hand.faults[0])
        if len(starts) != 1 or not is_same_start(starts[0], hand.started) or hand.is_rewritten():
            raise BadProof("statement", REWRITTEN)
        if hand.started.statement.table_id != self._memory.table_id:
            raise BadProof("statement", "the dealer signed for another table")
        parts = [part for update in hand.updates for part in hand.own_parts(update)]
        if any(shows_play(part) and not 0 < hand.seat == part.seat for part in parts):
            raise BadProof("statement", "you were dealt in, but not as the dealer signed it")

    def _check_test_key(self) -> Iterator[str]:
        """A sandbox has only play money and only this key, and no other room has it."""
        if self._has_test_key:
            self._keys.admit_test_key()
            if self._hand.config.currency not in ("", "PLAY"):
                raise BadProof("key", "a sandbox's test key signed a hand for real money")
            yield SIGNED_BY_TEST_KEY
        else:
            self._keys.admit_own_key()

    def _check_deal(self, proof: Proof) -> Iterator[str]:
        hand = self._hand
        if self._has_test_key:
            verified = verify_sandbox_hand(proof)
        else:
            verified = verify(proof, self._keys.pinned)
            pledge = pledge_from_proto(hand.started.pledge)
            self._trusted = self._keys.accept(verified.public_key, pledge)
            if not self._trusted:
                yield f"the dealer's old key did not sign its new one, {verified.public_key.hex()}"

        self.own_cut = hand.cut is not None and RevealedCut(hand.seat, hand.cut) in proof.cuts
        if not self._told("deck_cut"):
            return
        if hand.seat and not self.own_cut:
            yield "your cut was late or left out" if hand.cut else "the hand had no cut of yours"
        if not hand.seat and not verified.cut_seats:
            yield "nobody cut"
        for seat in verified.withheld_seats:
            if seat != hand.seat:
                yield f"the cut of seat {seat} was late or withheld"

    def _check_decks(self, proof: Proof) -> Iterator[str]:
        reshuffles = self._told("reshuffled")
        pledges = [pledge_from_proto(each.pledge) for each in (self._hand.started, *reshuffles)]
        check_pledges(proof, pledges)
        if None in pledges:
            yield "the room did not prove what the deck was made of"
        further = zip(reshuffles, proof.commitments[1:], pledges[1:], strict=False)
        for reshuffled, commitment, pledge in further:
            if reshuffled.cause != RESHUFFLE_CAUSE_REDEAL:
                yield "the reshuffled cards were ordered by cuts that the house already knew"
            elif not is_pledged_redeal(pledges[0], commitment, pledge):
                yield "the redeal was not fixed before the cut"

    def _check_receipt(self) -> Iterator[str]:
        if not self.summary.HasField("receipt"):
            yield "the room gave no receipt"
            return
        receipt, started = receipt_from_proto(self.summary.receipt), self._hand.started
        check_receipt(receipt)
        if (receipt.table_id, receipt.hand_number, receipt.key.dealer_key, receipt.transcript) != (
            self._memory.table_id,
            started.number,
            started.commitment.public_key,
            transcript_hash(self._events),
        ):
            raise BadProof("receipt", "the table signed for another hand than the one you saw")
        if self._trusted:
            yield from self._check_chain(receipt)

    def _check_chain(self, receipt: Receipt) -> Iterator[str]:
        head = self._memory.head or receipt
        earlier, later = sorted([head, receipt], key=lambda each: each.hand_number)
        self._memory.head = later
        link = link_between(earlier, later)
        if link is Link.FORK:
            raise BadProof(
                "receipt", f"it and the receipt of hand {head.hand_number} are not of one history"
            )
        if link is Link.NEW_GENERATION:
            yield "the table has started a new history, so earlier hands may have been lost"
        elif receipt.hand_number < head.hand_number:
            yield f"it came after hand {head.hand_number}, which is later"

    def _check_result(self) -> Iterator[str]:
        hand = self._hand
        games = bomb_pots.games_due(terms.games_of(hand.config), hand.config, hand.started.number)
        rules = next((each for each in games if terms.has_terms(hand.started, each)), None)
        if not games:
            yield "this client does not know the table's game"
        elif rules is None and hand.joined_late:
            yield "the table's settings changed before you joined the hand"
        elif rules is None:
            raise BadProof("play", "the game, the stakes or the rake were not the table's")
        else:
            bomb_pots.check_start(hand, rules, self._memory)
            mix_turns.check_turn(hand, self._memory.last_played)
            setup = terms.set_up(rules, hand.started, self._told("posted"), last_two=False)
            yield from self._check_rotation(setup)
            yield from own_actions.doubts_about(self._replay(setup), hand, self._memory)
        known = self._memory.stack
        stacks = [each.starting_stack for each in hand.started.players if each.seat == hand.seat]
        if known and stacks and known.hand_number < hand.started.number and stacks[0] < known.chips:
            yield f"your stack fell from {known.chips} to {stacks[0]} while you were not watching"

    def _check_rotation(self, setup: HandSetup) -> Iterator[str]:
        # A test may put the button anywhere.
        previous = None if self._has_test_key else self._memory.last_played
        if bomb_pots.is_bomb_pot(self._hand.started):
            return
        if previous and (fault := terms.fault_in_rotation(previous, self._hand, setup)):
            if self._hand.unbroken:
                raise BadProof("play", fault)
            yield f"{fault}, unless somebody left and came back while you were not watching"

    def _replay(self, setup: HandSetup) -> list[OwnTurn]:
        hand, rules = self._hand, setup.rules
        try:
            return replay(hand, setup)
        except BadProof:
            # B12: a table does not say whether its two players are a tournament's last.
            if not (rules.tournament and rules.uncap_heads_up and len(setup.stacks) == 2):
                raise
        return replay(hand, terms.set_up(rules, hand.started, self._told("posted"), last_two=True))
