"""The tournament rules (section T): structures, seating, places and prizes."""

from dealerd.poker.tournament.payouts import WHOLE, check_payouts, default_payouts, divide_pool
from dealerd.poker.tournament.places import Bust, Placing, is_bubble, place_busts
from dealerd.poker.tournament.seating import (
    Draw,
    Move,
    TablePlan,
    balancing_move,
    draw_seats,
    table_to_break,
    tables_needed,
)
from dealerd.poker.tournament.structures import STRUCTURES, Level, Structure

__all__ = [
    "STRUCTURES",
    "WHOLE",
    "Bust",
    "Draw",
    "Level",
    "Move",
    "Placing",
    "Structure",
    "TablePlan",
    "balancing_move",
    "check_payouts",
    "default_payouts",
    "divide_pool",
    "draw_seats",
    "is_bubble",
    "place_busts",
    "table_to_break",
    "tables_needed",
]
