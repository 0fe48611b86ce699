"""Random short-stacked hold'em, side by side with PokerKit. docs/rules.md lists the differences."""

import warnings
from collections import Counter
from random import Random

import pokerkit
import pytest

from dealerd.poker import Limit, Seated, actions, format_cards, next_lineup, set_up_hand
from dealerd.poker.events import Acted, BoardDealt, CardsDealt, Move, PotAwarded
from dealerd.poker.waits import ActionsWanted
from tests.poker.random_play import RandomHand
from tests.poker.scripts import rules_of
from tests.support.pokerkit import cache_rankings

HANDS = 200
AUTOMATIC = tuple(
    set(pokerkit.Automation)
    - {
        pokerkit.Automation.HOLE_DEALING,
        pokerkit.Automation.BOARD_DEALING,
        pokerkit.Automation.CARD_BURNING,
    }
)


class PotLimitHoldem(pokerkit.NoLimitTexasHoldem):
    betting_structure = pokerkit.BettingStructure.POT_LIMIT


class Differs(Exception):
    """PokerKit plays this otherwise, for a reason that the house rules give."""


def their_state(limit, stacks):
    if limit is Limit.FIXED_LIMIT:
        game = pokerkit.FixedLimitTexasHoldem(AUTOMATIC, True, 0, (5, 10), 10, 20)
    else:
        kind = pokerkit.NoLimitTexasHoldem if limit is Limit.NO_LIMIT else PotLimitHoldem
        game = kind(AUTOMATIC, True, 0, (5, 10), 10)
    return game(stacks, len(stacks))


def mirror(state, events):
    for event in events:
        if isinstance(event, CardsDealt):
            state.deal_hole(format_cards(event.cards, ""), event.seat - 1)
        elif isinstance(event, BoardDealt):
            skip_idle_check(state)
            state.burn_card("??")
            state.deal_board(format_cards(event.cards, ""))
        elif isinstance(event, Acted) and event.move is Move.FOLD:
            state.fold()
        elif isinstance(event, Acted) and event.move in (Move.CHECK, Move.CALL):
            state.check_or_call()
        elif isinstance(event, Acted):
            state.complete_bet_or_raise_to(event.wager)


def skip_idle_check(state):
    """B4: we give the last player with chips no turn when there is nothing to call."""
    if state.actor_index is not None and not state.checking_or_calling_amount:
        state.check_or_call()


def compare_prompts(state, played, limit):
    hand = played.hand
    [prompt] = hand.waiting.prompts
    assert state.actor_index == prompt.seat - 1
    assert state.checking_or_calling_amount == prompt.call
    theirs = (
        state.min_completion_betting_or_raising_to_amount,
        state.max_completion_betting_or_raising_to_amount,
    )
    ours = (prompt.raise_to.smallest, prompt.raise_to.largest) if prompt.raise_to else (None, None)
    if ours == theirs:
        return
    others = [p for p in hand.players.values() if not p.folded and p.seat != prompt.seat]
    if theirs[0] == max(player.wager + player.stack for player in others) < (ours[0] or 0):
        return  # B6: PokerKit also allows a raise that only just covers everyone.
    if (
        limit is Limit.FIXED_LIMIT
        and theirs[0]
        and prompt.call + hand.players[prompt.seat].wager >= 40
        and not hand.boards[0]
    ):
        return  # B12: PokerKit does not count the big blind towards the cap.
    assert any(player.wager and not player.stack for player in others), (ours, theirs)
    if limit is Limit.FIXED_LIMIT:
        raise Differs("B11")
    assert ours == (None, None), (ours, theirs)
    raise Differs("B8")


def compare_hand(rng, limit):
    rules = rules_of(
        limit=limit, stakes={"small_bet" if limit is Limit.FIXED_LIMIT else "big_blind": 10}
    )
    stacks = {
        seat: rng.randint(10, rng.choice([40, 200])) for seat in range(1, rng.randint(2, 9) + 1)
    }
    lineup = next_lineup(rules, None, [Seated(seat) for seat in stacks], -1)
    played = RandomHand(rng, set_up_hand(rules, lineup, stacks))
    choose = played.choose
    played.choose = lambda prompt: no_free_fold(prompt, choose(prompt))
    state = their_state(limit, list(stacks.values()))
    while not played.hand.over:
        if isinstance(played.hand.waiting, ActionsWanted):
            compare_prompts(state, played, limit)
        mirror(state, played.step())
    skip_idle_check(state)
    ours = [played.hand.players[seat].stack for seat in stacks]
    if ours != state.stacks:
        shares = Counter(award.pot for award in played.events if isinstance(award, PotAwarded))
        assert max(shares.values()) > 1
        assert max(abs(a - b) for a, b in zip(ours, state.stacks, strict=True)) < shares.total()
        raise Differs("P5")


def no_free_fold(prompt, action):
    """PokerKit's tournament mode refuses a fold where a check is free, which B2 allows."""
    return actions.Check() if prompt.check and isinstance(action, actions.Fold) else action


@pytest.mark.parametrize("limit", list(Limit))
def test_random_hands_agree_with_pokerkit(monkeypatch, limit):
    cache_rankings(monkeypatch)
    differences = Counter()
    with warnings.catch_warnings(action="ignore"):
        for seed in range(HANDS):
            try:
                compare_hand(Random(seed), limit)
            except Differs as rule:
                differences[str(rule)] += 1
    print(limit, dict(differences))
    assert differences.total() < HANDS / 3, differences
