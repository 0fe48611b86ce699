"""Whose seal a hand gets, when a player has one tab or two."""

import pytest


def cutters(node, steps):
    """The tab that cut each hand. `act`, `choose`, `walk` and `void` are one hand each.

    `abort` is a hand that is voided before its deal, and gets no letter.
    """
    return node("play", ["open a", *steps.split(", ")])


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("act a, open b, act a, act a, act a, act a", "abaaa"),
        ("act a, open b, choose a, choose a, choose a", "abaa"),
        ("act a, open b, act a, act a, walk, void, act a", "abaaaa"),
        ("act a, open b, act a, act a, act b, act b, act b", "abaabb"),
        ("act a, open b, act a, act a, move, act a, act a, act a", "aba?aa"),
        ("act a, open b, walk, close b, act a, act a", "ab-a"),
        ("act a, open b, walk, close b, walk, walk, walk", "ab-aa"),
    ],
)
def test_the_tab_that_plays_keeps_the_cut(node, steps, expected):
    found = cutters(node, steps)
    assert all(wanted in (tab, "?") for tab, wanted in zip(found, expected, strict=True)), found


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("walk, walk, open a, walk, walk", "aaaa"),
        ("walk, void, walk", "aaa"),
        ("walk, move, walk, walk", "aaa"),
        ("walk, walk, forget a, walk, walk", "aa-a"),
        ("walk, forget a, abort, walk", "aa"),
        ("walk, forget a, open a, walk, walk", "aaa"),
        ("walk, forget a, drop, open a, keep, walk, walk", "a-a"),
        ("drop, move, keep, walk, walk", "-a"),
    ],
)
def test_a_single_tab_needs_no_action_to_go_on_cutting(node, steps, expected):
    assert cutters(node, steps) == expected
