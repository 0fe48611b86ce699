"""From a game's rules to the statement of a hand."""

from collections.abc import Iterable
from functools import lru_cache

from dealerd.fairness.errors import BadProof
from dealerd.fairness.statements import StatedSeat, Statement
from dealerd.poker.bomb_pots import DEALT_GAMES
from dealerd.poker.phases import Bet, Deal, Discard, Draw, Pass, Phase, Trade
from dealerd.poker.rules import Rules


def state_hand(
    table_id: str, hand_number: int, rules: Rules, button: int, seats: Iterable[StatedSeat]
) -> Statement:
    """The statement of a hand that is dealt to these seats."""
    return Statement(
        table_id,
        hand_number,
        rules.game,
        len(rules.deck),
        dealing_of(rules.phases),
        button if rules.has_button else 0,
        tuple(sorted(seats)),
    )


@lru_cache(maxsize=256)
def dealing_of(phases: tuple[Phase, ...]) -> str:
    """The phases that move cards, as a statement writes them."""
    words = []
    for phase in phases:
        match phase:
            case Deal(board=0):
                words.append(f"deal:{'d' * phase.down}{'u' * phase.up}")
            case Deal():
                words.append(f"board:{phase.board}")
            case Draw():
                words.append(f"draw:{phase.forfeit}" if phase.forfeit else "draw")
            case Discard():
                words.append(f"discard:{phase.count}")
            case Pass():
                words.append(f"pass:{phase.count}")
            case Trade():
                words.append("trade")
            case Bet() if phase.jacks_to_open:
                words.append("redeal")
    return " ".join(words)


def check_dealing(statement: Statement) -> None:
    """A hand that names one of our games must be dealt as that game is."""
    game = DEALT_GAMES.get(statement.game_id)
    if game is None:
        return
    rules = game.rules()
    if (statement.dealing, statement.deck_size) != (dealing_of(rules.phases), len(rules.deck)):
        raise BadProof("statement", f"that is not how {game.id} is dealt")
