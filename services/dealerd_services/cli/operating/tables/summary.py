"""A table in one line, as a command reports it."""

from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd_services.cli.common.bomb_pot_words import bomb_pot_words
from dealerd_services.cli.common.game_words import describe_table, games_sentence, is_cut_short
from dealerd_services.cli.common.opening_words import next_change
from dealerd_services.cli.common.output import (
    plain,
    print_json,
    say,
)
from dealerd_services.cli.common.table_words import rake_words, stakes_extras


def print_summary(table: TableInfo, as_json: bool, sentence: str = "") -> None:
    if as_json:
        print_json(table)
        return
    terms = f"{game_of(table)} {table.config.currency}".strip()
    terms += f", {table.config.seats} seats"
    terms += rake_words(table) + bomb_pot_words(table)
    say(sentence or f"{table.id} is {plain(table)['status']}: {terms}.")
    if not sentence and is_cut_short(table):
        say(games_sentence(table))
    if not sentence and (change := next_change(table)):
        say(f"It {change}.")


def game_of(table: TableInfo) -> str:
    return describe_table(table) + stakes_extras(table)
