"""Plays a recorded hand through the engine. Nothing is inserted to make a hand fit."""

import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Final

from dealerd.formats.phh.errors import BadHistory
from dealerd.formats.phh.fields import Fields
from dealerd.formats.phh.lines import BOARD, ActionLine, lines_of
from dealerd.formats.phh.naming import UnknownCards
from dealerd.formats.phh.setups import setup_of
from dealerd.formats.phh.site_rules import Departure, SiteHand, SiteRules, likely_rake
from dealerd.poker import RuleRefusal, actions
from dealerd.poker.cards import UNKNOWN, Card
from dealerd.poker.events import Acted, Event, PhaseKind, PhaseStarted, PotAwarded, RoundEnded
from dealerd.poker.ranking import RankedHand, best_hand
from dealerd.poker.refusals import IllegalAction, OutOfTurn, WrongCards
from dealerd.poker.waits import (
    TO_BOARD,
    TO_BURN,
    ActionsWanted,
    CardsWanted,
    Prompt,
    PromptKind,
    RanksWanted,
)

_CHOICES: Final = {
    PromptKind.DRAW: "sd",
    PromptKind.DISCARD: "sd",
    PromptKind.PASS: "_pass",
    PromptKind.EXPOSE: "_expose",
    PromptKind.TRADE_OFFER: "_offer",
    PromptKind.TRADE_REPLY: "_swap",
}
_UNSHOWN: Final = -1


@dataclass(frozen=True, slots=True)
class Replayed:
    """`recorded_stacks` are the file's own `finishing_stacks`, if it has them."""

    finishing_stacks: tuple[Decimal, ...]
    recorded_stacks: tuple[Decimal, ...] | None
    departures: tuple[Departure, ...] = ()
    """What only `site_rules` let pass, each with the `rule` that it departs from and a `text`."""
    warnings: tuple[str, ...] = ()
    """Why the result may not be the real one."""
    likely_rake: Decimal | None = None
    """What the recorded stacks lack, if they differ as a rake would make them."""

    @property
    def differs(self) -> bool:
        return self.recorded_stacks not in (None, self.finishing_stacks)


def replay_hand(
    hand: Mapping[str, Any], chip: Decimal | None = None, *, site_rules: bool = False
) -> Replayed:
    """Raises `BadHistory`, naming the action and the rule that it breaks.

    With `site_rules`, what online sites are known to allow is accepted too.
    """
    fields = Fields(hand, chip)
    recorded = tuple(fields.numbers("finishing_stacks")) if "finishing_stacks" in fields else None
    replay = None
    try:
        replay = _Replay(fields, site_rules)
        stacks = tuple(stack * fields.chip for stack in replay.play())
    except RuleRefusal as refusal:
        why = re.sub(r"\bseat (\d+)", r"p\1", str(refusal))
        units = f", in chips of {fields.chip}" if fields.chip != 1 else ""
        raise BadHistory(f"{replay.place}{units}: {why}" if replay else why) from None

    departures, warnings = tuple(replay.site.departures), tuple(replay.warnings)
    rake = None
    if recorded and "_rake_basis_points" not in fields:
        won = [replay.won[seat] * fields.chip for seat in range(1, fields.players + 1)]
        rake = likely_rake(stacks, recorded, won, fields.chip)
    if recorded and rake and site_rules:
        taken = Departure("C2", f"a rake of {rake.normalize():f} is taken, but none is stated")
        return Replayed(recorded, recorded, (*departures, taken), warnings)
    return Replayed(stacks, recorded, departures, warnings, rake)


class _Replay:
    def __init__(self, fields: Fields, site_rules: bool) -> None:
        self.place = "before the first action"
        self._hand = SiteHand(setup_of(fields))
        self.site = SiteRules(self._hand, allowed=site_rules)
        self.warnings: list[str] = []
        self.won: Counter[int] = Counter()
        self._lines = deque(lines_of(fields))
        self._unknown_cards = UnknownCards(self._hand)
        self._runs = fields.get("_runs", int, 1)
        self._voided = fields.get("_voided", bool, False)
        self._phase = PhaseStarted(0, PhaseKind.DEAL)
        self._round_is_new = False
        self._idle_turn_allowed = True
        self._mucked: list[int] = []

    def play(self) -> list[int]:
        hand = self._hand
        self._note(hand.start())
        while not hand.over:
            waiting = hand.waiting
            if not _is_betting(waiting):
                self._take_shows()
            if self._voided and not self._lines:
                hand.void()
            elif self._folds_without_turn():
                self._note(self.site.fold_without_turn(self._next().seat))
            elif isinstance(waiting, ActionsWanted):
                self._note(self._answer(waiting.prompts))
            elif isinstance(waiting, CardsWanted):
                self._note(hand.supply_cards(self._cards_for(waiting)))
            elif isinstance(waiting, RanksWanted):
                self._note(hand.supply_ranks(self._ranks(), show=hand.players))
            else:
                self._note(hand.supply_reshuffle())
        self._take_shows()
        if self._lines:
            self._next()
            raise OutOfTurn("B3", "the hand is over")
        return [hand.players[seat].stack for seat in sorted(hand.players)]

    def _note(self, events: Sequence[Event]) -> None:
        self._unknown_cards.note(events)
        self.site.note(events)
        for event in events:
            if type(event) is PhaseStarted:
                self._phase, self._round_is_new = event, True
            elif type(event) is Acted:
                self._round_is_new = False
            elif type(event) is RoundEnded:
                self._idle_turn_allowed = True
            elif type(event) is PotAwarded:
                self.won[event.seat] += event.amount

    def _next(self) -> ActionLine:
        if not self._lines:
            raise BadHistory(f"the actions stop before the hand ends, after {self.place} (rule B3)")
        line = self._lines.popleft()
        self.place = line.place
        return line

    def _folds_without_turn(self) -> bool:
        if not self._lines or self._lines[0].verb != "f":
            return False
        player = self._hand.players[self._lines[0].seat]
        return player.folded or not player.stack

    def _take_shows(self) -> None:
        """Once betting rests, players may show or muck at any point."""
        players = self._hand.players
        active = [seat for seat, player in players.items() if player.stack and not player.folded]
        # B4 gives the last player with chips no turn, where a site may have given them one.
        upcoming = self._lines[0] if self._lines else None
        if upcoming and [upcoming.seat] == active:
            seat, verb = upcoming.seat, upcoming.verb
            if verb == "f":
                raise OutOfTurn("B4", f"seat {self._next().seat} has nothing to call, and no turn")
            raises = verb == "cbr" and self.site.is_idle_raise(seat, upcoming.amount)
            if self._idle_turn_allowed and (verb == "cc" or (raises and not self._hand.over)):
                self._next()
                self._idle_turn_allowed = False
        while self._lines and self._lines[0].verb == "sm":
            line = self._next()
            if not (line.cards or line.shows_own):
                self._mucked.append(line.seat)
            elif line.cards:
                self._unknown_cards.show(line.seat, line.cards)

    def _answer(self, prompts: Sequence[Prompt]) -> list[Event]:
        hand = self._hand
        if prompts[0].kind is PromptKind.RUN_IT_TWICE:
            twice = actions.Agree() if self._runs == 2 else actions.Decline()
            return hand.act(prompts[0].seat, twice)
        if prompts[0].kind is PromptKind.SHOW:
            seat = prompts[0].seat
            return hand.act(seat, actions.Muck() if seat in self._mucked else actions.Agree())
        line = self._next()
        if line.verb in ("dh", "db", "sm"):
            raise OutOfTurn("G5", f"the hand is waiting for seat {prompts[0].seat}")
        self._allow_unseen_opener(line.seat)
        prompt = hand.prompt_for(line.seat)
        if prompt and line.verb == "cbr" and _is_betting(hand.waiting):
            return self.site.raise_to(prompt, line.amount)
        return hand.act(line.seat, self._action(line, prompt) if prompt else actions.Fold())

    def _allow_unseen_opener(self, seat: int) -> None:
        """Where stud upcards are unknown, only the file can say whose are the ones to open."""
        hand, phase = self._hand, self._phase
        player = hand.players[seat]
        may_open = player.stack and not player.folded and UNKNOWN in player.upcards
        if may_open and self._round_is_new and phase.kind is PhaseKind.BET:
            hand.apply(PhaseStarted(phase.index, phase.kind, opener=seat))

    def _action(self, line: ActionLine, prompt: Prompt) -> actions.Action:
        match line.verb:
            case "f":
                return actions.Fold()
            case "cc":
                return actions.Call() if prompt.call else actions.Check()
            case "pb":
                return actions.BringIn()
            case "cbr":
                return actions.RaiseTo(line.amount)
            case "_decline":
                return actions.Decline()
        if prompt.cards is None:
            return actions.ChooseCards()
        if line.verb != _CHOICES[prompt.kind]:
            raise IllegalAction(
                "G5", f"seat {line.seat} has to answer with {_CHOICES[prompt.kind]}"
            )
        if line.amount:
            return actions.ChooseCards(prompt.cards.among[: line.amount])
        self._unknown_cards.choose(line.seat, line.cards)
        return actions.ChooseCards(tuple(line.cards))

    def _cards_for(self, wanted: CardsWanted) -> list[Card]:
        return [
            UNKNOWN if taker == TO_BURN else self._dealt_to(BOARD if taker == TO_BOARD else taker)
            for taker in wanted.destinations
        ]

    def _dealt_to(self, seat: int) -> Card:
        """A file deals to the players one after the other, and in a draw after all discards."""
        passable = ("dh", "sd") if self._phase.kind is PhaseKind.DRAW else ("dh",)
        for index, line in enumerate(self._lines):
            if line.verb in ("dh", "db") and line.seat == seat:
                self.place = line.place
                if len(line.cards) == 1:
                    del self._lines[index]
                return line.cards.pop(0)
            if line.verb not in passable or seat == BOARD:
                self.place = line.place
                taker = "the board" if seat == BOARD else f"seat {seat}"
                raise OutOfTurn("G5", f"{taker} has to be dealt a card first")
        raise BadHistory(f"the actions stop before the hand ends, after {self.place} (rule B3)")

    def _ranks(self) -> list[RankedHand | None]:
        """A recorded muck gives up the pot, and so do cards that never come to light."""
        waiting = self._hand.waiting
        assert isinstance(waiting, RanksWanted)
        ranked: list[RankedHand | None] = []
        known, unknown = set(), set()
        for hand in waiting.hands:
            if UNKNOWN in hand.board:
                raise WrongCards("S3", "a showdown needs the whole board")
            if hand.seat in self._mucked:
                strength = _UNSHOWN - len(self._mucked) + self._mucked.index(hand.seat)
            elif UNKNOWN in hand.hole:
                strength = _UNSHOWN
                unknown.add(hand.seat)
            else:
                known.add(hand.seat)
                ranked.append(best_hand(hand.ranking, hand.hole, hand.board))
                continue
            ranked.append(
                RankedHand(strength, (), "") if hand.half is waiting.hands[0].half else None
            )
        for pot in self._hand.pots:
            if known.isdisjoint(pot.contenders) and len(unknown.intersection(pot.contenders)) > 1:
                raise WrongCards("S3", "nobody shows a hand for a pot, so its winner is unknown")
        for seat in sorted(unknown):
            pots = [pot.contenders for pot in self._hand.pots if seat in pot.contenders]
            if any(known.intersection(contenders) for contenders in pots):
                self.warnings.append(
                    f"p{seat} neither shows nor mucks, so a known hand wins against unknown cards"
                )
        return ranked


def _is_betting(waiting: object) -> bool:
    return isinstance(waiting, ActionsWanted) and waiting.prompts[0].kind in (
        PromptKind.BET,
        PromptKind.BRING_IN,
    )
