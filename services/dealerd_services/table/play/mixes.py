"""Which game a table deals next, and where the button goes as the games change (V7 to V9)."""

from msgspec.structs import replace

from dealerd.poker import own_mixes
from dealerd.poker.bomb_pots import BOMB_POTS, rules_of_hand
from dealerd.poker.own_mixes import MixGame, MixTurn
from dealerd.poker.positions import Lineup, Positions
from dealerd.poker.rules import Forced, Rules
from dealerd_services.table.play.config import rotation_of
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import HostedTable, SeatStatus


def next_rules(loaded: LoadedTable) -> Rules:
    """Of the next hand to start, if nothing changes until then."""
    table = loaded.table
    rotation = rotation_of(table.config)
    if turn := next_turn(loaded):
        rules = own_mixes.rules_of(rotation, turn)
    else:
        rules = rotation.rules_for(table.hands_played + (loaded.hand is not None))
    return rules_of_hand(rules, table.config.bomb_pot, table.last_hand + 1)


def next_turn(loaded: LoadedTable) -> MixTurn | None:
    """Where that hand stands in the table's own mix, if it has one."""
    table = loaded.table
    if not table.config.games:
        return None
    return own_mixes.next_turn(rotation_of(table.config), last_turn(loaded), choices(table))


def last_turn(loaded: LoadedTable) -> MixTurn | None:
    """Of the hand in play, or else of the last one that was not voided."""
    return loaded.hand.began.mix_turn if loaded.hand else loaded.table.mix_turn


def choices(table: HostedTable) -> dict[int, MixGame | None]:
    """Of each seat that could have the next turn."""
    return {
        number: seat.chosen_game
        for number, seat in table.seats.items()
        if seat.status is SeatStatus.PLAYING and seat.stack
    }


def last_positions(table: HostedTable, rules: Rules) -> Positions:
    """From where the button and the blinds of a hand by these rules move on."""
    # Also once the table's games have changed, so that the blinds no longer wait.
    if table.mix_button and _has_button_alone(rules):
        return Positions(table.mix_button)
    return table.positions


def keep_debts(table: HostedTable, rules: Rules, lineup: Lineup) -> Lineup:
    """Blinds that wait are still owed afterwards."""
    if not _blinds_wait(table, rules):
        return lineup
    return replace(lineup, debts={number: table.seats[number].debt for number in lineup.debts})


def move_on(table: HostedTable, hand: LiveHand) -> None:
    """Keep what the next hand needs of one that was played to its end."""
    began = hand.began
    table.mix_turn = began.mix_turn
    if began.setup.rules.game in BOMB_POTS:  # C7
        table.bomb_pot_button = began.setup.button
        return
    table.mix_button = (began.setup.button or table.mix_button) if began.mix_turn else 0
    if not (began.mix_turn and _blinds_wait(table, began.setup.rules)):
        table.positions = began.lineup.positions


def _blinds_wait(table: HostedTable, rules: Rules) -> bool:
    """In an own mix, a game with a button and no blinds leaves them where they are, as stud does.

    Otherwise a seat could be due the big blind only ever in that game.
    """
    if not (table.config.games and table.positions.big_blind and _has_button_alone(rules)):
        return False
    return any(each.forced is Forced.BLINDS for each in rotation_of(table.config).games)


def _has_button_alone(rules: Rules) -> bool:
    return rules.has_button and rules.forced is not Forced.BLINDS
