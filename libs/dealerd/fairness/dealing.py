"""Deals a hand again on paper, to find the position that each card had to come from.

This shares no code with the rules engine, so that a fault in one is caught by the other.
"""

from collections import deque
from collections.abc import Sequence
from typing import TypeVar

from dealerd.fairness.errors import BadProof
from dealerd.fairness.holdings import Holdings, Position
from dealerd.fairness.steps import (
    BOARD,
    Dealt,
    Discarded,
    Folded,
    Given,
    Proof,
    Redealt,
    RunTwice,
    Shown,
    Step,
)

_S = TypeVar("_S", Dealt, Discarded, Given)
_Owed = dict[int, list[tuple[Position, bool]]]
"""For each seat, the positions that it is about to be dealt, and whether they come face up."""


class _OutOfSteps(Exception):
    """The hand stopped here: all but one folded, or it was voided."""


class Dealing:
    """Walks the statement's phases and the proof's steps side by side."""

    def __init__(self, proof: Proof, holdings: Holdings) -> None:
        self._statement = proof.statement
        self._holdings = holdings
        self._steps = deque(proof.steps)
        self._step_count = len(proof.steps)
        self._phases = deque(proof.statement.dealing.split(" "))
        self._live = proof.statement.seat_order
        self._twice = False
        self._fresh = True
        self._top = self._burns = self._muck = 0
        self.deck_sizes = [proof.statement.deck_size]

    def follow(self) -> None:
        """Use up every step, or raise `BadProof`."""
        try:
            while True:
                upcoming = self._peek()
                if not self._phases:
                    self._steps.popleft()
                    raise self._out_of_place("the game has no more cards to move")
                self._phase(upcoming)
        except _OutOfSteps:
            return

    def _phase(self, upcoming: Step) -> None:
        verb, _, argument = self._phases[0].partition(":")
        if verb == "board" and isinstance(upcoming, RunTwice):
            self._run_twice()
            return
        self._phases.popleft()
        match verb:
            case "deal":
                self._deal(argument)
            case "board":
                self._burn()
                self._hand_out({BOARD: [(self._take(), True) for _ in range(int(argument))]})
            case "draw":
                self._draw(int(argument or 0))
            case "discard":
                for step in self._one_each(Discarded, int(argument)):
                    self._holdings.discard(step)
                    self._muck += len(step.cards)
            case "pass":
                self._pass(int(argument))
            case "trade":
                while isinstance(self._peek(), Given):
                    self._trade()
            case "redeal" if isinstance(upcoming, Redealt):
                self._redeal()

    def _deal(self, faces: str) -> None:
        seats = self._live
        needed = len(seats) * len(faces)
        if self._fresh:
            self._fresh = False
        elif self._stub > needed:
            self._burn()
        else:  # U5
            self._muck -= self._burns
            self._reshuffle(self._stub + self._burns)
            if self._stub < needed:
                seats, faces = [BOARD], "u" * len(faces)

        owed: _Owed = {seat: [] for seat in seats}
        for face in faces:
            for seat in seats:
                owed[seat].append((self._take(), face == "u"))
        self._hand_out(owed)

    def _draw(self, fewer: int) -> None:
        self._burn()
        for seat in tuple(self._live):
            self._peek()
            if seat not in self._live:
                continue
            step = self._expect(Discarded)
            if step.seat != seat:
                raise self._out_of_place(f"seat {seat} is next to draw")
            self._holdings.discard(step)

            positions = []
            for _ in range(len(step.cards) - fewer):
                if not self._stub:  # D5
                    self._reshuffle(self._muck)
                    self._muck = 0
                positions.append((self._take(), False))
            self._muck += len(step.cards)
            self._hand_out({seat: positions})

    def _pass(self, count: int) -> None:
        steps = self._one_each(Given, count)
        for step in steps:
            left = self._live[(self._live.index(step.seat) + 1) % len(self._live)]
            if step.to != left:
                raise self._out_of_place(f"seat {step.seat} must pass to seat {left}")
        self._holdings.exchange(steps)

    def _trade(self) -> None:
        offer, answer = self._expect(Given), self._expect(Given)
        if (
            (offer.seat, offer.to, len(offer.cards)) != (answer.to, answer.seat, len(answer.cards))
            or offer.seat == offer.to
            or not {offer.seat, offer.to}.issubset(self._live)
        ):
            raise self._out_of_place("a trade swaps as many cards each way between two live seats")
        self._holdings.exchange((offer, answer))

    def _redeal(self) -> None:
        self._steps.popleft()
        self._holdings.gather(self._live)
        self._reshuffle(self._statement.deck_size)
        self._muck = 0
        self._fresh = True
        self._phases = deque(self._statement.dealing.split(" "))

    def _run_twice(self) -> None:
        self._steps.popleft()
        if self._twice or not all(phase.startswith("board") for phase in self._phases):
            raise self._out_of_place("the board cannot be run twice here")
        self._twice = True
        self._phases *= 2

    def _hand_out(self, owed: _Owed) -> None:
        while any(owed.values()):
            step = self._expect(Dealt)
            due = owed.get(step.seat, [])
            if not 0 < len(step.cards) <= len(due):
                taker = "the board" if step.seat == BOARD else f"seat {step.seat}"
                raise self._out_of_place(f"{taker} is dealt {len(step.cards)} and owed {len(due)}")
            for seen in step.cards:
                position, face_up = due.pop(0)
                self._holdings.deal(step.seat, position, seen, face_up)

    def _one_each(self, kind: type[_S], count: int) -> Sequence[_S]:
        steps = [self._expect(kind) for _ in self._live]
        if {(step.seat, len(step.cards)) for step in steps} != {(s, count) for s in self._live}:
            raise self._out_of_place(f"each live seat must give up exactly {count}")
        return steps

    def _peek(self) -> Step:
        """The next step that moves cards. Folds and shows before it take effect."""
        while self._steps:
            step = self._steps[0]
            if not isinstance(step, Folded | Shown):
                return step
            self._steps.popleft()
            if isinstance(step, Shown) and step.seat in self._holdings.count:
                self._holdings.show(step, live=step.seat in self._live)
            elif step.seat in self._live and len(self._live) > 1:
                self._live.remove(step.seat)
                self._muck += self._holdings.count[step.seat]
                self._holdings.fold(step.seat)
            else:
                raise self._out_of_place(f"seat {step.seat} has no hand to fold or show")
        raise _OutOfSteps

    def _expect(self, kind: type[_S]) -> _S:
        if not self._steps:
            raise _OutOfSteps
        step = self._steps.popleft()
        if not isinstance(step, kind):
            raise self._out_of_place(f"cards must be {kind.__name__.lower()} here")
        return step

    def _out_of_place(self, why: str) -> BadProof:
        number = self._step_count - len(self._steps)
        return BadProof("position", f"step {number} breaks the game's dealing: {why}")

    @property
    def _stub(self) -> int:
        return self.deck_sizes[-1] - self._top

    def _take(self) -> Position:
        if not self._stub:
            raise self._out_of_place("no card is left to deal")
        self._top += 1
        return len(self.deck_sizes) - 1, self._top - 1

    def _burn(self) -> None:
        if self._stub:  # D2
            self._top += 1
            self._burns += 1
            self._muck += 1

    def _reshuffle(self, size: int) -> None:
        self.deck_sizes.append(size)
        self._top = self._burns = 0
