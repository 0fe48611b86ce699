"""A player's choice of game, at a table of dealer's choice (V9)."""

from dealerd.poker.own_mixes import MixGame, listed_games
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands.seats import seat_of
from dealerd_services.table.play.config import Config, rotation_of
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import NotDealersChoice


def choose_game(step: Step, command: commands.ChooseGame) -> Answer:
    table = step.table
    seat = seat_of(table, command.caller)
    if not table.config.dealers_choice:
        raise NotDealersChoice(f"the players do not choose the game at {table.id}")
    chosen = _listed(table.config, command.game) if command.game else None
    step.change_seat(seat, chosen_game=chosen)
    return step.done()


def _listed(config: Config, wanted: MixGame) -> MixGame:
    games = listed_games(rotation_of(config))
    fitting = [
        each for each in games if each.game == wanted.game and wanted.limit in (None, each.limit)
    ]
    if len(fitting) == 1:
        return fitting[0]
    names = ", ".join(f"{each.limit} {each.game}" for each in fitting or games)
    cause = "name the limit too" if fitting else "the table does not deal that game"
    raise InvalidArgument(f"{cause}: choose one of {names}", field="game_id")
