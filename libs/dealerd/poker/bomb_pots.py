"""Bomb pots: hands in which everyone antes, and the betting starts on the flop (C6, C7, P6).

Each is a game with an id of its own, since a verifier refuses a known game that is dealt in another
way. No table can name one as its game.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from dealerd.poker.games import Game
from dealerd.poker.options import ANTE, LARGEST_SIZE
from dealerd.poker.phases import Bet, Deal, Phase
from dealerd.poker.positions import Lineup, Positions, Seated, left_of
from dealerd.poker.refusals import BadConfiguration
from dealerd.poker.rules import Forced, Limit, Rules
from dealerd.poker.variants import GAMES

_RAREST: Final = 1000
_KINDS: Final = {1: "bomb-pot", 2: "double-bomb-pot"}
"""By the number of boards, how a game's id ends."""


class BombPot(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a table says of its bomb pots."""

    every: int
    ante: int
    boards: int = 1

    def is_due(self, hand_number: int) -> bool:
        """Whether this hand is a bomb pot, if its game has a board (C6)."""
        return hand_number % self.every == 0


def _phases(usual: Sequence[Phase], boards: int) -> tuple[Phase, ...]:
    """Without the first betting round, and with each street dealt to every board."""
    first_round = next(index for index, phase in enumerate(usual) if isinstance(phase, Bet))
    phases: list[Phase] = []
    for phase in (*usual[:first_round], *usual[first_round + 1 :]):
        if isinstance(phase, Deal) and phase.board:
            phases += [replace(phase, board_number=number) for number in range(boards)]
        else:
            phases.append(phase)
    return tuple(phases)


def _declare(game: Game, boards: int) -> Game:
    phases = _phases(game.phases, boards)
    deals = [phase for phase in phases if isinstance(phase, Deal)]
    with_burns = sum(deal.board + 1 for deal in deals if deal.board)
    room = (len(game.rules().deck) - with_burns) // sum(deal.down for deal in deals)
    split = ", and each of two boards plays for half of the pot" if boards > 1 else ""
    return replace(
        game,
        id=f"{game.id}-{_KINDS[boards]}",
        name=f"{game.name} {'Double-Board ' if boards > 1 else ''}Bomb Pot",
        description=f"{game.name} in which all ante, the betting starts on the flop{split}.",
        seats=min(game.seats, room),
        phases=phases,
        forced=Forced.ANTE,
        options=tuple(option for option in game.options if option is not ANTE),
    )


_DECLARED: Final = {
    (game.id, boards): _declare(game, boards)
    for game in GAMES.values()
    if game.rules().board_count
    for boards in _KINDS
}
BOMB_POTS: Final[Mapping[str, Game]] = MappingProxyType({g.id: g for g in _DECLARED.values()})
DEALT_GAMES: Final[Mapping[str, Game]] = MappingProxyType({**GAMES, **BOMB_POTS})
"""Every game that a hand can be of."""
USUAL_GAMES: Final[Mapping[str, str]] = MappingProxyType(
    {game.id: usual for (usual, _), game in _DECLARED.items()}
)
"""By the id of a bomb pot, that of the game that it is made from."""


def check_bomb_pot(bomb_pot: BombPot, games: Iterable[Rules], seats: int) -> None:
    """Raises `BadConfiguration` unless a table of these games can deal it."""
    if not 1 <= bomb_pot.every <= _RAREST:
        raise BadConfiguration("C6", f"a bomb_pot comes every 1 to {_RAREST:,} hands")
    if not 1 <= bomb_pot.ante <= LARGEST_SIZE:
        message = "the ante of a bomb_pot must be an amount from {smallest} to {largest}"
        raise BadConfiguration("C6", message, smallest=1, largest=LARGEST_SIZE)
    if bomb_pot.boards not in _KINDS:
        raise BadConfiguration("P6", f"a bomb_pot has 1 or 2 boards, not {bomb_pot.boards}")
    with_board = [rules for rules in games if rules.board_count]
    if not with_board or with_board[0].tournament:
        raise BadConfiguration("C6", "a bomb_pot needs a cash game with a board")
    for rules in with_board:
        most = _DECLARED[rules.game, bomb_pot.boards].seats
        if seats > most:
            raise BadConfiguration(
                "P6",
                f"with two boards the deck serves {most} players of {rules.game}, not {seats}:"
                " set fewer seats, or one board",
            )
        smallest_cap = bomb_pot.ante + 2 * (rules.small_bet or rules.big_blind)
        if 0 < rules.hand_cap < smallest_cap:
            message = "the hand_cap must be at least {smallest}, to cover a bomb_pot's ante, a bet"
            raise BadConfiguration("C6", f"{message} and a raise", smallest=smallest_cap)


@lru_cache(maxsize=1024)
def as_bomb_pot(rules: Rules, bomb_pot: BombPot) -> Rules:
    """A board game's rules for its bomb pot, with those of its options that still apply."""
    game = _DECLARED[rules.game, bomb_pot.boards]
    changed = replace(
        rules,
        game=game.id,
        forced=game.forced,
        phases=game.phases,
        small_blind=0,
        big_blind=0,
        big_blind_ante=False,
        ante=bomb_pot.ante,
        min_bet=0 if rules.limit is Limit.FIXED_LIMIT else rules.big_blind,
    )
    kept = {option.name for option in game.all_options if option.applies(changed)}
    return replace(changed, options=tuple(pair for pair in rules.options if pair[0] in kept))


def rules_of_hand(rules: Rules, bomb_pot: BombPot | None, hand_number: int) -> Rules:
    """The rules of a hand whose game, but for bomb pots, would have these (C6)."""
    if bomb_pot is None or not (bomb_pot.is_due(hand_number) and rules.board_count):
        return rules
    return as_bomb_pot(rules, bomb_pot)


def bomb_pot_lineup(last_button: int, seated: Sequence[Seated]) -> Lineup:
    """All who are ready, and no change to what anybody owes (C7).

    `last_button` is that of the bomb pot before, or 0.
    """
    ready = tuple(sorted(player.seat for player in seated if player.ready))
    positions = Positions(left_of(last_button, ready), players=ready)
    return Lineup(positions, ready, {player.seat: player.debt for player in seated})
