"""A hand from its forced bets to its last card."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final

from dealerd.api.v1 import events_pb2 as events
from dealerd.formats.hand_caps import all_in_stacks, hand_cap_of
from dealerd.formats.pokerstars.headers import Money
from dealerd.poker.phases import Draw
from dealerd.poker.variants import GAMES

_POSTS: Final = {
    events.POST_KIND_SMALL_BLIND: "small blind",
    events.POST_KIND_BIG_BLIND: "big blind",
    events.POST_KIND_LIVE_POST: "big blind",
    events.POST_KIND_STRADDLE: "straddle",
}
_BOARD_STREETS: Final = {3: "Flop", 4: "Turn", 5: "River"}
_STUD_STREETS: Final = {3: "3rd Street", 4: "4th Street", 5: "5th Street", 6: "6th Street"}
_STUD_UPCARDS: Final = slice(2, 6)
_STUD_CARDS: Final = 7
_NTH: Final = ("1st", "2nd", "3rd")

ORDINALS: Final = ("FIRST", "SECOND", "THIRD")


def bracketed(*groups: Iterable[str]) -> str:
    """Such as `[As Kd] [2c]`. An empty group is left out."""
    return " ".join(f"[{text}]" for text in map(" ".join, groups) if text)


class Play:
    """Takes a hand's events in order. `hero` is the seat whose hidden cards it is given, or 0."""

    def __init__(
        self, start: events.HandStarted, names: Mapping[int, str], hero: int, money: Money
    ) -> None:
        game = GAMES[start.game_id]
        self.lines: list[str] = []
        self.boards: list[list[str]] = [[] for _ in range(start.boards or 1)]
        self.cards: dict[int, list[str]] = {seat: [] for seat in names}
        """What each seat holds, with "" for a card that the hero did not see."""
        self.folds: dict[int, str] = {}
        """When each seat folded, in the summary's words."""
        self.blinds: dict[int, str] = {}
        self._start, self._names, self._hero, self._money = start, names, hero, money
        self._stud = game.stud
        self._draws = sum(isinstance(phase, Draw) for phase in game.phases)
        self._stacks = {player.seat: player.starting_stack for player in start.players}
        self._all_in_stacks = all_in_stacks(start)
        self._posts: list[events.Posted] = []
        self._bettors: set[int] = set()
        self._high = 0
        self._street = ""
        self._drawn = 0
        self._drawers: set[int] = set()
        self._kept = self._owed = 0
        self._returned = (0, 0)

    def add(self, kind: str, fact: Any, secret: Sequence[events.Card]) -> None:
        match kind:
            case "posted":
                self._posts.append(fact)
            case "cards_dealt":
                self._deal(fact.seat, [card.name for card in secret or fact.cards])
            case "board_dealt":
                self._deal_board(fact.run, [card.name for card in fact.cards])
            case "acted":
                self._act(fact)
            case "bet_returned":
                self._return(fact)
            case "round_ended":
                self._high, self._returned = 0, (0, 0)
            case "cards_discarded":
                self._draw(fact.seat, fact.count, [card.name for card in secret])
            case "runs_agreed" if fact.runs > 1:
                self.boards.append(list(self.boards[0]))

    def _say(self, seat: int, words: str, paid: int = 0) -> None:
        self._stacks[seat] -= paid
        if paid and self._stacks[seat] == self._all_in_stacks[seat]:
            cap = self._money(hand_cap_of(self._start.options))
            words += f" and has reached the {cap} cap" if self._stacks[seat] else " and is all-in"
        self.lines.append(f"{self._names[seat]}: {words}")

    def _post_all(self) -> None:
        """Antes come first. A dead blind is one too, where a reader would take it for live."""
        live = {post.seat: post for post in self._posts if post.kind in _POSTS}
        dead = {p.seat: p.amount for p in self._posts if p.kind == events.POST_KIND_DEAD_POST}
        has_small_blind = any(p.kind == events.POST_KIND_SMALL_BLIND for p in live.values())
        antes = {p.seat: p.amount for p in self._posts if p.kind not in _POSTS and not _is_dead(p)}
        for seat, amount in list(dead.items()):
            fits = (
                live[seat].kind == events.POST_KIND_LIVE_POST if seat in live else has_small_blind
            )
            if not fits or amount != self._start.stakes.small_blind:
                antes[seat] = antes.get(seat, 0) + dead.pop(seat)

        for seat, amount in antes.items():
            self._post(seat, "the ante", amount)
        for seat, post in live.items():
            words = "button blind" if self._start.game_id == "short-deck" else _POSTS[post.kind]
            if post.kind in (events.POST_KIND_SMALL_BLIND, events.POST_KIND_BIG_BLIND):
                self.blinds[seat] = words
            words = "small & big blinds" if seat in dead else words
            self._post(seat, words, post.amount + dead.pop(seat, 0))
            self._bettors.add(seat)
            self._high = max(self._high, post.wager)
        for seat, amount in dead.items():
            self._post(seat, "small blind", amount)

    def _post(self, seat: int, words: str, amount: int) -> None:
        self._say(seat, f"posts {words} {self._money(amount)}", amount)

    def _deal(self, seat: int, cards: list[str]) -> None:
        if not self._street:
            self._post_all()
            if not self._stud:
                self._begin("DEALING HANDS" if self._draws else "HOLE CARDS")
                self._street = "before the Draw" if self._draws > 1 else "before Flop"
        held = self.cards[seat]
        before = len(held)
        held += cards
        if self._stud:
            self._deal_stud(seat, before)
        elif seat == self._hero and len(held) >= self._owed:  # A reshuffle splits a draw in two.
            self._tell_cards(seat, held[: self._kept], held[self._kept :])

    def _deal_stud(self, seat: int, before: int) -> None:
        held = self.cards[seat]
        street = _STUD_STREETS.get(len(held), "River")
        if self._street != f"on the {street}":
            self._street = f"on the {street}"
            self._begin(street.replace("Street", "STREET").replace("River", "RIVER"))
        if seat == self._hero:
            self._tell_cards(seat, held[:before], held[before:])
        elif len(held) < _STUD_CARDS:
            *old, new = held[_STUD_UPCARDS]
            self._tell_cards(seat, old, [new])

    def _tell_cards(self, seat: int, old: list[str], new: list[str]) -> None:
        self.lines.append(f"Dealt to {self._names[seat]} {bracketed(old, new)}")

    def _deal_board(self, run: int, cards: list[str]) -> None:
        board = self.boards[run]
        street = "River" if self._stud else _BOARD_STREETS[len(board) + len(cards)]
        which = f"{ORDINALS[run]} " if len(self.boards) > 1 else ""
        self.lines.append(f"*** {which}{street.upper()} *** {bracketed(board, cards)}")
        self._street = f"on the {street}"
        board += cards

    def _begin(self, title: str) -> None:
        self.lines.append(f"*** {title} ***")

    def _draw(self, seat: int, count: int, cards: list[str]) -> None:
        if not self._drawn or seat in self._drawers:
            self._street = "after the Draw"
            if self._draws > 1:
                self._begin(f"{ORDINALS[self._drawn]} DRAW")
                self._street = f"after the {_NTH[self._drawn]} Draw"
            self._drawn += 1
            self._drawers.clear()
        self._drawers.add(seat)

        held = self.cards[seat]
        if not count:
            self._say(seat, f"stands pat on {bracketed(held)}" if all(held) else "stands pat")
            return
        self._say(seat, f"discards {count} card{'s' * (count > 1)} {bracketed(cards)}".rstrip())
        if seat == self._hero:
            self._kept, self._owed = len(held) - count, len(held)
            held[:] = [card for card in held if card not in cards]

    def _act(self, acted: events.Acted) -> None:
        seat, money = acted.seat, self._money
        if acted.kind == events.ACTION_KIND_FOLD:
            words = "folds"
            self.folds[seat] = self._street + ("" if seat in self._bettors else " (didn't bet)")
        elif acted.kind == events.ACTION_KIND_CHECK:
            words = "checks"
        elif acted.kind == events.ACTION_KIND_CALL:
            words = f"calls {money(acted.amount)}"
        elif acted.kind == events.ACTION_KIND_BRING_IN:
            words = f"brings in for {money(acted.amount)}"
        elif self._high:
            words = f"raises {money(acted.wager - self._high)} to {money(acted.wager)}"
        else:
            words = f"bets {money(acted.amount)}"
        self._say(seat, words, acted.amount)
        self._high = max(self._high, acted.wager)
        if acted.amount:
            self._bettors.add(seat)

    def _return(self, returned: events.BetReturned) -> None:
        """A bet and an ante that come back together are one line."""
        seat, amount = returned.seat, returned.amount
        self._stacks[seat] += amount
        if self._returned[0] == seat:
            amount += self._returned[1]
            self.lines.pop()
        self._returned = (seat, amount)
        self.lines.append(f"Uncalled bet ({self._money(amount)}) returned to {self._names[seat]}")


def _is_dead(post: events.Posted) -> bool:
    return post.kind == events.POST_KIND_DEAD_POST
