"""A hand as PHH. It is built only from the updates given, so it shows no more than they do."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from decimal import Decimal
from typing import Any, Final

import tomli_w

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.formats.game_messages import LIMITS
from dealerd.formats.hand_caps import all_in_stacks
from dealerd.formats.phh.currencies import ISO_CURRENCIES
from dealerd.formats.phh.errors import BadHistory
from dealerd.formats.phh.variants import CODES
from dealerd.poker.bomb_pots import DEALT_GAMES

_CODE_OF: Final = {game: code for code, game in CODES.items()}
_MOVES: Final = {
    events.ACTION_KIND_FOLD: "f",
    events.ACTION_KIND_CHECK: "cc",
    events.ACTION_KIND_CALL: "cc",
    events.ACTION_KIND_BRING_IN: "pb",
}
_FOURTH_STREET: Final = 2


def write_hand(updates: Sequence[TableUpdate], *, decimals: int = 0, key: int | None = None) -> str:
    """One hand from its start to its end: a `.phh` file, or with a `key` part of a `.phhs` file.

    Amounts get `decimals` places. Raises `BadHistory` if the updates are not one whole hand.
    """
    told = list(_told(updates))
    start = next((fact for kind, fact, _ in told if kind == "hand_started"), None)
    ended = next((fact for kind, fact, _ in told if kind == "hand_ended"), None)
    if start is None or ended is None:
        raise BadHistory("the updates must run from the start of a hand to its end")
    writer = _Writer(start, decimals)
    for kind, fact, secret in told:
        writer.add(kind, fact, secret)
    header = "" if key is None else f"[{key}]\n"
    body = "".join(_assignment(*field) for field in writer.fields(ended.summary).items())
    return header + body + ("" if key is None else "\n")


def _told(updates: Iterable[TableUpdate]) -> Iterator[tuple[str, Any, Sequence[events.Card]]]:
    for update in updates:
        secrets = {s.event_index: s.cards for part in update.private for s in part.secrets}
        for index, event in enumerate(update.events):
            if kind := event.WhichOneof("kind"):
                yield kind, getattr(event, kind), secrets.get(index, ())


def _assignment(name: str, value: object) -> str:
    if isinstance(value, list) and not any(isinstance(item, str) for item in value):
        return f"{name} = [{', '.join(f'{Decimal(item):f}' for item in value)}]\n"
    if isinstance(value, Decimal):
        return f"{name} = {value:f}\n"
    return tomli_w.dumps({name: value}, indent=2)


def _names(cards: Iterable[events.Card], count: int = 0) -> str:
    return "".join(card.name or "??" for card in cards) or "??" * count


class _Writer:
    def __init__(self, start: events.HandStarted, decimals: int) -> None:
        self._start = start
        self._game = DEALT_GAMES[start.game_id]
        self._chip = Decimal(1).scaleb(-decimals)
        self._seats = sorted((p.seat for p in start.players), key=lambda s: (s <= start.button, s))
        self._who = {seat: f"p{number}" for number, seat in enumerate(self._seats, 1)}
        self._actions: list[str] = []
        self._draws: list[str] = []
        """A draw's new cards, which PHH lists after all its discards."""
        self._drawing = False
        self._posts: dict[int, dict[int, int]] = {}
        self._all_in_stacks = all_in_stacks(start)
        self._offer = (0, 0)
        """The seat whose trade offer is open, and its place among the actions."""
        self._shown: dict[int, str] = {}
        self._shown_early: set[int] = set()
        """The seats that were dealt cards after they showed. PokerKit wants another show."""
        self._runs = 1
        self._round = 1
        self._high = 0
        self._has_code = "trips_beat_straight" not in start.options

    def add(self, kind: str, fact: Any, secret: Sequence[events.Card]) -> None:
        who = self._who.get(getattr(fact, "seat", 0), "")
        match kind:
            case "posted":
                self._posts.setdefault(fact.kind, {})[fact.seat] = fact.amount
                self._note_cap(fact)
            case "acted":
                self._note_cap(fact)
                self._bet(who, fact)
            case "round_ended":
                self._round += 1
                self._high = 0
            case "card_burned":
                self._end_draw()
            case "cards_dealt":
                dealt = f"d dh {who} {_names(secret or fact.cards)}"
                (self._draws if self._drawing else self._actions).append(dealt)
                if fact.seat in self._shown:
                    self._shown[fact.seat] += _names(fact.cards)
                    self._shown_early.add(fact.seat)
            case "board_dealt":
                which = f" # board {fact.run + 1}" if self._start.boards > 1 else ""
                self._say(f"d db {_names(fact.cards)}{which}")
            case "cards_discarded":
                if fact.draw and any(each.split()[2] == who for each in self._draws):
                    self._end_draw()
                self._drawing = fact.draw
                self._actions.append(f"{who} sd {_names(secret, fact.count)}".strip())
            case "cards_passed":
                self._pass(fact, _names(secret, fact.count))
            case "cards_exposed":
                self._say(f"{who} _expose {_names(fact.cards)}")
            case "trade_offered":
                self._offer = (fact.seat, len(self._actions))
                self._say(f"{who} _offer {fact.count}")
            case "trade_declined":
                self._say(f"{who} _decline")
            case "runs_agreed":
                self._runs = fact.runs
            case "hand_shown":
                self._shown[fact.seat] = _names(fact.cards)
                self._say(f"{who} sm {self._shown[fact.seat]}")
            case "hand_ranked" if fact.seat in self._shown_early:
                self._shown_early.remove(fact.seat)
                self._say(f"{who} sm {self._shown[fact.seat]}")
            case "hand_mucked":
                self._say(f"{who} sm")

    def fields(self, summary: events.HandSummary) -> dict[str, object]:
        self._end_draw()
        start, amount = self._start, self._amount
        players = sorted(summary.players, key=lambda player: self._seats.index(player.seat))
        limit = LIMITS[start.limit] or self._game.limit
        began = summary.start_time.ToDatetime(UTC)
        forced = self._forced_bets()
        has_code = self._has_code and self._runs == 1 and not summary.voided
        code = _CODE_OF.get((start.game_id, limit)) if has_code else None
        fields: dict[str, object] = {
            "variant": code or start.game_id,
            **forced,
            "starting_stacks": [amount(player.starting_stack) for player in players],
            "actions": self._actions,
            "finishing_stacks": [amount(player.finishing_stack) for player in players],
            "players": [player.name for player in players],
            "seats": self._seats,
            "table": summary.table_id,
            "hand": summary.number,
            "year": began.year,
            "month": began.month,
            "day": began.day,
            "time": began.time().replace(microsecond=0),
            "time_zone": "UTC",
            "currency" if summary.currency in ISO_CURRENCIES else "_currency": summary.currency,
            "event": summary.tournament_id,
            "_player_ids": [player.player_id for player in players],
            "_chip": self._chip,
            "_limit": str(limit),
            "_stakes": [f"{field.name}={size}" for field, size in start.stakes.ListFields()],
            "_options": [f"{name}={value}" for name, value in sorted(start.options.items())],
        }
        if start.HasField("rake"):
            fields["_rake_basis_points"] = start.rake.basis_points
            fields["_rake_cap"] = amount(start.rake.cap)
            fields["_no_flop_no_drop"] = start.rake.no_flop_no_drop
        if self._runs > 1:
            fields["_runs"] = self._runs
        if summary.voided:
            fields["_voided"] = True
        return {n: value for n, value in fields.items() if value not in ("", []) or n == "actions"}

    def _amount(self, chips: int) -> Decimal:
        return chips * self._chip

    def _say(self, action: str) -> None:
        self._end_draw()
        self._actions.append(action)

    def _end_draw(self) -> None:
        self._actions += self._draws
        self._draws.clear()
        self._drawing = False

    def _note_cap(self, paid: events.Posted | events.Acted) -> None:
        """PHH has no player who is all-in with chips left (C5)."""
        if paid.stack and paid.stack == self._all_in_stacks.get(paid.seat):
            self._has_code = False

    def _bet(self, who: str, acted: events.Acted) -> None:
        self._say(f"{who} {_MOVES.get(acted.kind) or f'cbr {self._amount(acted.wager):f}'}")
        on_fourth_street = self._game.stud and self._round == _FOURTH_STREET
        if on_fourth_street and acted.wager - self._high > self._start.stakes.small_bet:
            self._has_code = False  # U4
        self._high = max(self._high, acted.wager)

    def _pass(self, passed: events.CardsPassed, cards: str) -> None:
        who = self._who[passed.from_seat]
        offerer, place = self._offer
        if not passed.trade:
            self._say(f"{who} _pass {cards}")
        elif passed.from_seat == offerer:
            self._actions[place] = f"{who} _offer {cards}"
        else:
            self._say(f"{who} _swap {cards}")

    def _forced_bets(self) -> dict[str, object]:
        """At their full sizes, whatever a short player had."""
        start, stakes, posts = self._start, self._start.stakes, self._posts
        shared_ante = bool(stakes.ante) and "big_blind_ante" not in start.options
        big_blind_seat = start.big_blind_seat if stakes.HasField("small_blind") else start.button
        blinds = {start.small_blind_seat: stakes.small_blind, big_blind_seat: stakes.big_blind}
        blinds |= posts.get(events.POST_KIND_STRADDLE, {})
        blinds |= dict.fromkeys(posts.get(events.POST_KIND_LIVE_POST, ()), -stakes.big_blind)
        antes = dict.fromkeys(self._seats if shared_ante else [big_blind_seat], stakes.ante)
        dead = dict.fromkeys(posts.get(events.POST_KIND_DEAD_POST, ()), stakes.small_blind)
        if dead and shared_ante:
            self._has_code = False
        seats = self._seats[::-1] if len(self._seats) == 2 else self._seats

        def array(*parts: dict[int, int]) -> list[Decimal]:
            return [self._amount(sum(part.get(seat, 0) for part in parts)) for seat in seats]

        fields: dict[str, object] = {"ante_trimming_status": shared_ante}
        fields["antes"] = array(antes, dead)
        if dead:
            fields["_dead_posts"] = array(dead)
        if self._game.stud:
            fields["bring_in"] = self._amount(stakes.bring_in)
        else:
            fields["blinds_or_straddles"] = array(blinds)
        if stakes.small_bet:
            fields["small_bet"] = self._amount(stakes.small_bet)
            fields["big_bet"] = self._amount(stakes.big_bet)
        else:
            fields["min_bet"] = self._amount(stakes.min_bet or stakes.big_blind)
        return fields
