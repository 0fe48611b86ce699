"""Plays a hand again on the rules engine, and holds every event that was sent to what it gives.

The engine gets `UNKNOWN` for the cards that the viewer did not see. Where the cards came from is
the proof's business; this checks turns, amounts, pots, rake, winners and the viewer's own prompts.
"""

from collections import Counter, deque
from collections.abc import Sequence
from typing import Final, NamedTuple

from msgspec.structs import replace

from dealerd.api.v1 import events_pb2, prompts_pb2
from dealerd.api.v1.updates_pb2 import PrivateUpdate
from dealerd.client.checking import moves
from dealerd.client.checking.expected import expected_lines
from dealerd.client.checking.seen_hand import SeenHand
from dealerd.client.checking.told import Told, cards_of, told_in
from dealerd.fairness import BadProof
from dealerd.formats.prompt_messages import fill_choices
from dealerd.formats.transcript import Line, line_of
from dealerd.poker import Hand, HandSetup, RuleRefusal
from dealerd.poker.actions import Action, ChooseCards
from dealerd.poker.cards import UNKNOWN, BadCards, Cards
from dealerd.poker.events import Event
from dealerd.poker.ranking import best_hand, strength
from dealerd.poker.showing import is_beaten
from dealerd.poker.waits import (
    ActionsWanted,
    CardsWanted,
    Prompt,
    PromptKind,
    RanksWanted,
    ReshuffleWanted,
)

_OUT_OF_ORDER: Final = "the hand's events are out of order"


class OwnTurn(NamedTuple):
    """A decision that the hand says the viewer made, or had made for them."""

    prompt: Prompt
    prompt_id: int
    """0 if they were not asked."""
    action: Action
    is_default: bool
    answered: bool
    """Whether the room says that they sent it."""
    timed_out: bool
    sequence: int
    round_sequence: int
    """The update in which the last betting round ended."""


def replay(hand: SeenHand, setup: HandSetup) -> list[OwnTurn]:
    """Raises `BadProof`."""
    try:
        return _Replay(hand, setup).run()
    except (RuleRefusal, BadCards) as error:
        raise BadProof("play", f"the hand broke the rules: {error}") from None


class _Replay:
    def __init__(self, hand: SeenHand, setup: HandSetup) -> None:
        self._hand = hand
        self._seat = hand.seat
        self._engine = Hand(setup)
        self._update = hand.updates[0]
        self._told: list[Told] = []
        self._start = self._next = 0
        self._due: deque[Line] = deque()
        """What the engine has played, and the room has yet to tell."""
        self._ended = self._showdown = False
        self._awarded = self._timed_out = self._prompt_id = self._round_sequence = 0
        self._last_prompt_id = 0
        self._holding: Cards = ()
        self._own_turns: list[OwnTurn] = []

    def run(self) -> list[OwnTurn]:
        ends = []
        for update in self._hand.updates:
            self._told += told_in(update, self._hand.own_parts(update))
            ends.append(len(self._told))
        self._start = [told.kind for told in self._told].index("hand_started")
        for update, end in zip(self._hand.updates, ends, strict=True):
            self._update = update
            while self._next < end:
                self._take(self._told[self._next])
                self._next += 1
            self._check_nothing_due()
            self._check_own(self._hand.own_parts(update))
        return self._own_turns

    def _take(self, told: Told) -> None:
        match told.kind:
            case "table_changed":
                return
            case "seat_changed" | "player_left":
                self._check_seat(told)
            case _ if self._ended or (told.kind == "hand_started" and self._next > self._start):
                raise BadProof("play", _OUT_OF_ORDER)
            case "hand_started":
                return
            case "deck_cut":
                self._expect(self._engine.start())
            case "timed_out" if self._timed_out:
                raise BadProof("play", _OUT_OF_ORDER)
            case "timed_out":
                self._check_nothing_due()
                self._timed_out = self._prompt_of(told.fact.seat, told).seat
            case "hand_ended":
                self._check_nothing_due()
                self._check_summary(told.fact.summary)
                self._ended = True
            case _:
                if not self._due:
                    self._expect(self._play(told))
                self._compare(told)

    def _expect(self, played: Sequence[Event]) -> None:
        self._due += expected_lines(played)

    def _play(self, told: Told) -> Sequence[Event]:
        """Give the engine what it waits for, as the events from this one on tell it."""
        engine, coming = self._engine, self._told[self._next :]
        match engine.waiting:
            case ActionsWanted():
                return self._act(self._prompt_of(moves.actor_of(told), told), coming)
            case CardsWanted() as wanted:
                return engine.supply_cards(moves.cards_in(coming, wanted))
            case ReshuffleWanted():
                return engine.supply_reshuffle()
            case RanksWanted():
                return self._show_down(coming)
        if told.kind == "hand_shown" and engine.over:  # S1
            return engine.show(told.fact.seat)
        raise _unexpected(told)

    def _prompt_of(self, seat: int, told: Told) -> Prompt:
        prompt = self._engine.prompt_for(seat)
        if prompt is None:
            raise _unexpected(told)
        return prompt

    def _act(self, prompt: Prompt, coming: Sequence[Told]) -> Sequence[Event]:
        engine, seat = self._engine, prompt.seat
        action = played = moves.action_in(coming, prompt)
        is_default = action == engine.default_action(seat)
        if isinstance(action, ChooseCards) and prompt.cards:
            if seat != self._seat or UNKNOWN in action.cards:  # Only the count can be checked.
                is_default = len(action.cards) == prompt.cards.fewest and not prompt.decline
            if seat != self._seat:
                self._give(seat, action.cards)
            elif UNKNOWN in action.cards:
                played = ChooseCards(prompt.cards.among[: len(action.cards)])
        elif prompt.kind is PromptKind.SHOW:
            is_default = self._show_or_muck(seat, coming[0])

        timed_out, self._timed_out = self._timed_out, 0
        if timed_out and not (timed_out == seat and is_default):
            raise BadProof("play", f"seat {timed_out} timed out, and did not do as G6 says")
        if seat == self._seat:
            prompt_id, self._prompt_id = self._prompt_id, 0
            answered = prompt_id in self._update.answered_prompt_ids
            when = (self._update.sequence, self._round_sequence)
            self._own_turns.append(
                OwnTurn(prompt, prompt_id, action, is_default, answered, bool(timed_out), *when)
            )
        played_out = engine.act(seat, played)
        if engine.prompt_for(self._seat) is None:
            self._prompt_id = 0
        return played_out

    def _show_or_muck(self, seat: int, told: Told) -> bool:
        """Whether the dealer may do this unasked (S6). A wish to show any hand is private."""
        engine = self._engine
        self._showdown = True
        if told.kind == "hand_shown":
            self._show(told)
            return True
        return seat != self._seat or is_beaten(
            engine.players[seat],
            engine.players.values(),
            engine.setup.rules.showdown,
            engine.boards,
        )

    def _give(self, seat: int, cards: Cards) -> None:
        """Have another seat hold these among its down cards. The proof checks that it could."""
        player = self._engine.players[seat]
        named = iter(cards)
        held = zip(player.cards, player.up, strict=True)
        self._engine.name_cards(seat, [card if up else next(named, UNKNOWN) for card, up in held])

    def _show(self, told: Told) -> None:
        """Name a hand's cards, which must include all of them that the viewer knew."""
        player = self._engine.players.get(told.fact.seat)
        if player is None or UNKNOWN in told.cards:
            raise _unexpected(told)
        held = zip(player.cards, player.up, strict=True)
        known = [card for card, up in held if up or player.seat == self._seat]
        if set(Counter(known) - Counter(told.cards)) - {UNKNOWN}:
            raise BadProof("play", f"seat {player.seat} showed other cards than it held")
        self._engine.name_cards(player.seat, told.cards)

    def _show_down(self, coming: Sequence[Told]) -> Sequence[Event]:
        engine = self._engine
        self._showdown = True
        shown = [told for told in coming if told.kind == "hand_shown"]
        for seat in engine.players.keys() - {self._seat}:
            self._give(seat, ())
        for told in shown:
            self._show(told)
        wanted = engine.waiting
        assert isinstance(wanted, RanksWanted)
        ranked = [moves.rank_of_seen(hand, wanted.hands[0]) for hand in wanted.hands]
        return engine.supply_ranks(ranked, show={told.fact.seat for told in shown})

    def _compare(self, told: Told) -> None:
        line, due = line_of(told.event) or (), self._due.popleft()
        if told.kind == "hand_shown":
            due = due[:2]
        if line[: len(due)] != due:
            raise _unexpected(told, due)
        match told.kind:
            case "hand_shown":
                self._show(told)
            case "hand_ranked":
                self._check_best_cards(told.fact)
            case "pot_awarded":
                self._awarded += told.fact.amount
            case "round_ended":
                self._round_sequence = self._update.sequence

    def _check_best_cards(self, ranked: events_pb2.HandRanked) -> None:
        engine = self._engine
        showdown = engine.setup.rules.showdown
        ranking = showdown.low if ranked.low else showdown.high
        assert ranking is not None
        hole, board = engine.players[ranked.seat].cards, engine.boards[ranked.run]
        named, best = cards_of(ranked.best_cards), best_hand(ranking, hole, board)
        if best is not None and named == best.cards:
            return
        # Other suits may serve as well.
        if not (
            best is not None
            and len(set(named).intersection([*hole, *board])) == len(named) == len(best.cards)
            and strength(replace(ranking, omaha=False), named) == best.strength
        ):
            raise BadProof("play", f"the hand of seat {ranked.seat} was misread")

    def _check_seat(self, told: Told) -> None:
        players = {each.seat: each.player_id for each in self._hand.started.players}
        fact = told.fact
        if self._ended or (fact.seat not in players and fact.player_id not in players.values()):
            return
        if self._next > self._start and (
            told.kind == "player_left"
            or players.get(fact.seat) != fact.player_id
            or fact.stack != self._engine.players[fact.seat].chips
        ):
            raise BadProof(
                "play", f"seat {fact.seat} or its stack changed in the middle of the hand"
            )

    def _check_summary(self, summary: events_pb2.HandSummary) -> None:
        engine, started = self._engine, self._hand.started
        if summary.voided == engine.over:
            what = "was voided after it was decided" if engine.over else "ended before its time"
            raise BadProof("play", f"the hand {what}")
        if summary.voided:
            engine.void()
            self._showdown = False
        for name in ("number", "game_id", "limit", "button", "big_blind_seat"):
            if getattr(summary, name) != getattr(started, name):
                raise BadProof("play", "the result is that of another hand")
        stacks = [
            (each.seat, each.player_id, each.starting_stack, engine.players[each.seat].stack)
            for each in started.players
        ]
        told = [(p.seat, p.player_id, p.starting_stack, p.finishing_stack) for p in summary.players]
        if summary.rake != engine.rake:
            raise BadProof("play", f"the rake was {summary.rake}, and should be {engine.rake}")
        totals = (self._awarded + engine.rake, self._showdown, started.statement.table_id)
        if told != stacks or (summary.pot, summary.showdown, summary.table_id) != totals:
            raise BadProof("play", "the final stacks or the pot do not follow from the play")

    def _check_nothing_due(self) -> None:
        if self._due:
            raise BadProof("play", f"the hand left out {_in_words(self._due[0])}")

    def _check_own(self, parts: Sequence[PrivateUpdate]) -> None:
        """What the player was shown after an update: their cards, and their choices."""
        player = self._engine.players.get(self._seat)
        if player is None:
            return
        for part in parts:
            if part.HasField("holding"):
                self._holding = cards_of(part.holding.names)
            if part.HasField("prompt"):
                self._check_prompt(part.prompt)
        held = () if player.folded or player.mucked else player.cards
        if sorted(self._holding) != sorted(held):
            raise BadProof("play", "you were shown other cards than you held")

    def _check_prompt(self, told: prompts_pb2.Prompt) -> None:
        due, shown = prompts_pb2.Prompt(), prompts_pb2.Prompt()
        if prompt := self._engine.prompt_for(self._seat):
            fill_choices(due, prompt)
        shown.CopyFrom(told)
        shown.ClearField("id")
        shown.ClearField("deadline")
        shown.DiscardUnknownFields()
        if prompt is None or shown != due:
            raise BadProof("play", "you were offered other choices than the rules gave you")
        # With two ids for one turn, or one for two, the room could pick among the answers.
        if not (told.id == self._prompt_id if self._prompt_id else told.id > self._last_prompt_id):
            raise BadProof("play", "the ids of your prompts did not follow your turns")
        self._prompt_id = self._last_prompt_id = told.id


def _in_words(line: Line) -> str:
    kind, *values = line
    return " ".join([str(kind).replace("_", " "), *map(str, values)])[:100]


def _unexpected(told: Told, due: Line = ()) -> BadProof:
    sent = _in_words(line_of(told.event) or (told.kind,))
    instead = f'call for "{_in_words(due)}"' if due else "do not allow it"
    return BadProof("play", f'the room sent "{sent}" where the rules {instead}')
