"""A viewer's updates as lines for people to read."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1 import games_pb2 as games
from dealerd.api.v1 import tables_pb2 as tables
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.formats.hand_caps import all_in_stacks, hand_cap_of

__all__ = ["Story", "describe_game", "format_chips", "printable", "tell"]

_LIMITS = {
    games.LIMIT_NO_LIMIT: "no-limit",
    games.LIMIT_POT_LIMIT: "pot-limit",
    games.LIMIT_FIXED_LIMIT: "fixed-limit",
}
_POSTS = {
    events.POST_KIND_ANTE: "the ante",
    events.POST_KIND_SMALL_BLIND: "the small blind",
    events.POST_KIND_BIG_BLIND: "the big blind",
    events.POST_KIND_STRADDLE: "a straddle",
    events.POST_KIND_LIVE_POST: "a live big blind",
    events.POST_KIND_DEAD_POST: "a dead small blind",
    events.POST_KIND_BIG_BLIND_ANTE: "the table's ante",
}
_ACTIONS = {
    events.ACTION_KIND_FOLD: "folds",
    events.ACTION_KIND_CHECK: "checks",
    events.ACTION_KIND_CALL: "calls {amount}",
    events.ACTION_KIND_BET: "bets {wager}",
    events.ACTION_KIND_RAISE: "raises to {wager}",
    events.ACTION_KIND_BRING_IN: "brings it in for {amount}",
}
_RESHUFFLES = {
    events.RESHUFFLE_CAUSE_DRAW: "The deck has run out, and the muck is shuffled",
    events.RESHUFFLE_CAUSE_STUD: "The burned cards are shuffled back in",
    events.RESHUFFLE_CAUSE_REDEAL: "Nobody opens, and the hand is dealt again",
}
_DEPARTURES = {
    events.LEAVE_CAUSE_ABSENT: "was away too long, and leaves",
    events.LEAVE_CAUSE_KICKED: "is removed",
    events.LEAVE_CAUSE_BUY_IN_REFUSED: "could not buy in, and leaves",
}
_STATUSES = {
    tables.TABLE_STATUS_OPEN: "The table is open",
    tables.TABLE_STATUS_PAUSED: "The table is paused",
    tables.TABLE_STATUS_CLOSING: "The table closes after this hand",
    tables.TABLE_STATUS_CLOSED: "The table is closed",
    tables.TABLE_STATUS_FROZEN: "A fault has stopped the table",
}
_STREETS = {3: "Flop", 4: "Turn", 5: "River"}
# Joiners are part of the spelling in several scripts, and steer nothing.
_JOINERS = "\u200c\u200d"

_Cards = Sequence[events.Card]


def printable(text: str) -> str:
    """A stranger's text, with whatever could steer a terminal written out as an escape."""
    return "".join(
        char
        if char.isprintable() or char in _JOINERS or unicodedata.category(char) == "Zs"
        else ascii(char)[1:-1]
        for char in text
    )


def format_chips(amount: int, decimals: int = 0) -> str:
    """Such as `1,234.50`."""
    whole, fraction = divmod(abs(amount), 10**decimals)
    sign = "-" if amount < 0 else ""
    return f"{sign}{whole:,}.{fraction:0{decimals}}" if decimals else f"{sign}{whole:,}"


def describe_game(
    game_id: str, limit: "games.Limit.ValueType", stakes: games.Stakes, decimals: int = 0
) -> str:
    """Such as `no-limit holdem 1/2`."""
    if limit == games.LIMIT_FIXED_LIMIT or not (stakes.big_blind or stakes.min_bet):
        sizes = [stakes.small_bet, stakes.big_bet]
    else:
        sizes = [stakes.small_blind, stakes.big_blind] if stakes.big_blind else [stakes.min_bet]
    words = [_LIMITS.get(limit, ""), game_id]
    words.append("/".join(format_chips(size, decimals) for size in sizes if size))
    if stakes.ante:
        words.append(f"ante {format_chips(stakes.ante, decimals)}")
    return printable(" ".join(filter(None, words)))


def tell(updates: Iterable[TableUpdate], decimals: int = 0, viewer: str | None = None) -> list[str]:
    """A whole hand. See `Story` for the arguments."""
    story = Story(decimals, viewer)
    return [line for update in updates for line in story.lines(update)]


class Story:
    """Tells updates one after another. Lines are safe to print, and those of play are indented.

    Hidden cards are named from every private part that an update has, or only from those of the
    player `viewer`. `decimals` are the currency's.
    """

    def __init__(self, decimals: int = 0, viewer: str | None = None) -> None:
        self._decimals = decimals
        self._viewer = viewer
        self._names: dict[int, str] = {}
        self._all_in_stacks: dict[int, int] = {}
        self._statuses: dict[int, int] = {}
        self._table_status = tables.TABLE_STATUS_OPEN
        self._boards: list[list[str]] = [[], []]
        self._side_pots = False
        self._runs = 1
        self._own_boards = False
        self._lows = False
        self._showdown = False

    def introduce(self, seats: Iterable[tuple[int, str]]) -> None:
        """Name the seats that were taken before the story starts."""
        for seat, name in seats:
            self._names[seat] = printable(name)
            self._statuses.setdefault(seat, tables.SEAT_STATUS_PLAYING)

    def lines(self, update: TableUpdate) -> list[str]:
        secrets = {
            secret.event_index: secret.cards
            for private in update.private
            if self._viewer in (None, private.player_id)
            for secret in private.secrets
        }
        lines: list[str] = []
        for index, event in enumerate(update.events):
            if event.HasField("hand_started"):
                lines += self._start(event.hand_started)
            elif line := self._seating(event):
                lines.append(line)
            elif line := self._money(event) or self._cards(event, secrets.get(index, ())):
                lines.append(f"  {line}")
        return lines

    def _start(self, started: events.HandStarted) -> Iterator[str]:
        self.introduce((player.seat, player.name) for player in started.players)
        self._boards = [[], []]
        self._side_pots = self._lows = self._showdown = False
        self._runs = 1
        self._own_boards = started.boards > 1
        game = describe_game(started.game_id, started.limit, started.stakes, self._decimals)
        self._all_in_stacks = all_in_stacks(started)
        if cap := hand_cap_of(started.options):
            game += f", cap {self._chips(cap)}"
        yield f"Hand {started.number} at {printable(started.statement.table_id)}: {game}"
        if started.mix_turn.chooser_seat and started.mix_turn.hand == 1:
            yield f"  It is {self._who(started.mix_turn.chooser_seat)}'s turn to name the game"
        for player in started.players:
            button = " (button)" if player.seat == started.button else ""
            stack = self._chips(player.starting_stack)
            yield f"  Seat {player.seat}: {self._who(player.seat)}, {stack}{button}"

    def _all_in(self, paid: events.Posted | events.Acted) -> str:
        if not paid.amount or paid.stack > self._all_in_stacks.get(paid.seat, 0):
            return ""
        return " and reaches the cap" if paid.stack else " and is all-in"

    def _money(self, event: events.Event) -> str | None:
        match event.WhichOneof("kind"):
            case "posted":
                posted = event.posted
                what = f"{_POSTS.get(posted.kind, 'a forced bet')}, {self._chips(posted.amount)}"
                return f"{self._who(posted.seat)} posts {what}{self._all_in(posted)}"
            case "acted":
                acted = event.acted
                what = _ACTIONS.get(acted.kind, "acts").format(
                    amount=self._chips(acted.amount), wager=self._chips(acted.wager)
                )
                return f"{self._who(acted.seat)} {what}{self._all_in(acted)}"
            case "timed_out":
                return f"{self._who(event.timed_out.seat)} runs out of time"
            case "bet_returned":
                returned = event.bet_returned
                return f"{self._who(returned.seat)} takes back {self._chips(returned.amount)}"
            case "round_ended":
                self._side_pots = len(event.round_ended.pots) > 1
            case "pot_awarded":
                return self._award(event.pot_awarded)
            case "hand_ended":
                summary = event.hand_ended.summary
                if summary.voided:
                    return "The hand is void, and the stacks are restored"
                if summary.rake:
                    return f"The house takes {self._chips(summary.rake)}"
        return None

    def _award(self, awarded: events.PotAwarded) -> str:
        line = f"{self._who(awarded.seat)} wins {self._chips(awarded.amount)}"
        if awarded.pot:
            line += f" from side pot {awarded.pot}"
        elif self._side_pots:
            line += " from the main pot"
        if self._lows:
            line += " for low" if awarded.low else " for high"
        return line + (self._on_board(awarded.run) if self._showdown else "")

    def _cards(self, event: events.Event, secret: _Cards) -> str | None:
        match event.WhichOneof("kind"):
            case "cards_dealt":
                dealt = event.cards_dealt
                cards = secret or dealt.cards
                if any(card.name for card in cards):
                    return f"{self._who(dealt.seat)} is dealt {_faces(cards)}"
            case "board_dealt":
                return self._board(event.board_dealt)
            case "cards_discarded":
                discarded = event.cards_discarded
                what = f"discards {_some(discarded.count, secret)}"
                return f"{self._who(discarded.seat)} {what if discarded.count else 'stands pat'}"
            case "cards_passed":
                passed = event.cards_passed
                what = f"{'gives' if passed.trade else 'passes'} {_some(passed.count, secret)}"
                return f"{self._who(passed.from_seat)} {what} to {self._who(passed.to_seat)}"
            case "cards_exposed":
                exposed = event.cards_exposed
                return f"{self._who(exposed.seat)} turns up {_faces(exposed.cards)}"
            case "trade_offered":
                offered = event.trade_offered
                return f"{self._who(offered.seat)} offers to trade {_some(offered.count, ())}"
            case "trade_declined":
                return f"{self._who(event.trade_declined.seat)} does not trade"
            case "runs_agreed":
                self._runs = event.runs_agreed.runs
                self._boards[1] = list(self._boards[0])
                return f"They run it {'twice' if self._runs == 2 else 'once'}"
            case "reshuffled":
                return _RESHUFFLES.get(event.reshuffled.cause, "The cards are shuffled again")
            case "hand_shown":
                shown = event.hand_shown
                return f"{self._who(shown.seat)} shows {_faces(shown.cards)}"
            case "hand_mucked":
                return f"{self._who(event.hand_mucked.seat)} mucks"
            case "hand_ranked":
                ranked = event.hand_ranked
                self._showdown = True
                self._lows = self._lows or ranked.low
                has = f"has{' for low' * ranked.low}{self._on_board(ranked.run)}"
                best = printable(f"{ranked.description} ({' '.join(ranked.best_cards)})")
                return f"{self._who(ranked.seat)} {has}: {best}"
        return None

    def _board(self, dealt: events.BoardDealt) -> str:
        board = self._boards[min(dealt.run, 1)]
        before = f"{' '.join(board)} + " if board else ""
        board += (printable(card.name) for card in dealt.cards)
        street = _STREETS.get(len(board), "Shared card")
        return f"{street}{self._on_board(dealt.run)}: {before}{_faces(dealt.cards)}"

    def _seating(self, event: events.Event) -> str | None:
        match event.WhichOneof("kind"):
            case "seat_changed":
                return self._seat_changed(event.seat_changed)
            case "player_left":
                left = event.player_left
                self._statuses.pop(left.seat, None)
                how = _DEPARTURES.get(left.cause, "leaves")
                chips = f" with {self._chips(left.chips)}" if left.chips else ""
                return f"{self._who(left.seat)} {how}{chips}"
            case "table_changed":
                before, self._table_status = self._table_status, event.table_changed.status
                if before != self._table_status:
                    return _STATUSES.get(self._table_status)
        return None

    def _seat_changed(self, seat: tables.Seat) -> str | None:
        before = self._statuses.get(seat.seat, tables.SEAT_STATUS_RESERVED)
        self._statuses[seat.seat] = seat.status
        name = self._names[seat.seat] = printable(seat.name)
        if before == seat.status:
            return None
        if seat.status == tables.SEAT_STATUS_SITTING_OUT:
            return f"{name} sits out"
        if seat.status != tables.SEAT_STATUS_PLAYING:
            return None
        chips = self._chips(seat.stack + seat.pending_chips)
        if before == tables.SEAT_STATUS_RESERVED:
            return f"{name} takes seat {seat.seat} with {chips}"
        return f"{name} is back with {chips}"

    def _on_board(self, run: int) -> str:
        if self._own_boards:
            return f" on board {run + 1}"
        return f" on run {run + 1}" if self._runs > 1 else ""

    def _who(self, seat: int) -> str:
        return self._names.get(seat, f"Seat {seat}")

    def _chips(self, amount: int) -> str:
        return format_chips(amount, self._decimals)


def _faces(cards: _Cards) -> str:
    return printable(" ".join(card.name or "??" for card in cards))


def _some(count: int, secret: _Cards) -> str:
    return _faces(secret) if secret else f"{count} card{'s' * (count != 1)}"
