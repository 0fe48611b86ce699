"""One suite for every game, limit and seat count, with seeded random players."""

import pickle
from itertools import product
from random import Random

import msgspec
import pytest

from dealerd.poker import Hand, HandSetup, RuleRefusal, actions, catalogue
from dealerd.poker.bomb_pots import BOMB_POTS, USUAL_GAMES, BombPot, as_bomb_pot
from dealerd.poker.events import Burned, Event, Reshuffled
from dealerd.poker.waits import ActionsWanted
from tests.poker.random_play import RandomHand, random_cards, random_rotation, random_setup

MOST_INPUTS = 3000


def tables(game):
    for limit in game.limits or [None]:
        for seats in range(game.min_seats, game.max_seats + 1):
            yield limit, seats


def answers(rng, prompt, deck):
    """Actions, each with whether the prompt offers it."""
    yield actions.Fold(), prompt.fold
    yield actions.Check(), prompt.check
    yield actions.Call(), bool(prompt.call)
    yield actions.BringIn(), bool(prompt.bring_in)
    yield actions.Agree(), prompt.agree
    yield actions.Decline(), prompt.decline
    yield actions.Muck(), prompt.muck
    least, most = (
        (prompt.raise_to.smallest, prompt.raise_to.largest) if prompt.raise_to else (0, -1)
    )
    for total in (0, least - 1, least, (least + most) // 2, most, most + 1, 10, 2**70):
        fixed = prompt.raise_to and prompt.raise_to.fixed
        yield (
            actions.RaiseTo(total),
            least <= total <= most and (not fixed or total in (least, most)),
        )
    choice = prompt.cards
    yield actions.ChooseCards(), bool(choice) and not choice.fewest
    if choice:
        stranger = next(card for card in deck if card not in choice.among)
        yield actions.ChooseCards(random_cards(rng, choice)), True
        yield actions.ChooseCards((stranger, *choice.among)[: choice.most]), False
        yield actions.ChooseCards(choice.among[:1] * max(2, choice.most)), False
        yield actions.ChooseCards((*choice.among, stranger)[: choice.most + 1]), False


def state_of(hand):
    """A deep copy, which `pickle` makes several times faster than `copy` does."""
    state = (dict(hand.players), hand.boards, hand.pots, hand.rake, hand.over, hand.waiting)
    return pickle.loads(pickle.dumps(state))


def replayed(setup, events):
    hand = Hand(setup)
    for event in events:
        hand.apply(event)
    return hand


def check_answers(rng, played):
    hand = played.hand
    prompt, before = rng.choice(hand.waiting.prompts), state_of(hand)
    for action, offered in answers(rng, prompt, hand.setup.rules.deck):
        if offered:
            assert replayed(hand.setup, played.events).act(prompt.seat, action)
        else:
            with pytest.raises(RuleRefusal):
                hand.act(prompt.seat, action)
    for seat in set(range(12)) - {each.seat for each in hand.waiting.prompts}:
        with pytest.raises(RuleRefusal):
            hand.act(seat, actions.Fold())
    assert state_of(hand) == before == state_of(replayed(hand.setup, played.events))


def check_chips_and_cards(played):
    hand = played.hand
    players = hand.players.values()
    in_front = sum(player.chips + (0 if hand.over else player.wager) for player in players)
    assert in_front + sum(pot.amount for pot in hand.pots) + hand.rake == sum(
        s for _, s in hand.setup.stacks
    )
    assert all(player.stack >= 0 for player in players)
    if cap := hand.setup.rules.hand_cap:  # C5
        assert all(stack - hand.players[seat].chips <= cap for seat, stack in hand.setup.stacks)
    out = [card for player in players if not player.folded for card in player.cards]
    out += {card for board in hand.boards for card in board}
    for event in reversed(played.events):
        if isinstance(event, Reshuffled):
            break
        out += [event.card] if isinstance(event, Burned) else []
    assert len(out) == len(set(out))


def conform_hand(rng, rules, seats):
    played = RandomHand(rng, random_setup(rng, rules, seats))
    for _ in range(MOST_INPUTS):
        check_chips_and_cards(played)
        if played.hand.over:
            break
        if isinstance(played.hand.waiting, ActionsWanted) and rng.random() < 0.15:
            check_answers(rng, played)
        played.step()
    assert played.hand.over, (rules, seats)
    stored = msgspec.msgpack.encode((played.hand.setup, played.events))
    setup, events = msgspec.msgpack.decode(stored, type=tuple[HandSetup, list[Event]])
    assert state_of(replayed(setup, events)) == state_of(played.hand)


def conform(game, seeds):
    for limit, seats in tables(game):
        for seed in seeds:
            rng = Random(f"{game.id} {limit} {seats} {seed}")
            rotation = random_rotation(rng, game.id, limit, seats, home_rng=rng)
            rules = rotation.rules_for(rng.randrange(100))
            conform_hand(rng, rules, seats)


@pytest.mark.parametrize("game", catalogue(), ids=lambda game: game.id)
def test_every_table_of_a_game_conforms(game):
    conform(game, range(4))


@pytest.mark.long
@pytest.mark.parametrize("game", catalogue(), ids=lambda game: game.id)
def test_every_table_of_a_game_conforms_at_length(game):
    conform(game, range(4, 100))


@pytest.mark.parametrize("seeds", [1, pytest.param(4, marks=pytest.mark.long)])
def test_every_table_of_a_bomb_pot_conforms(seeds):
    for game, seed in product(BOMB_POTS.values(), range(seeds)):
        sizes = range(2, game.seats + 1) if seed else (2, game.seats)
        for limit, seats in product(game.limits, sizes):
            rng = Random(f"{game.id} {limit} {seats} {seed}")
            [usual] = random_rotation(rng, USUAL_GAMES[game.id], limit, seats, home_rng=rng).games
            bomb_pot = BombPot(1, rng.choice([1, 7, 20]), game.rules().board_count)
            conform_hand(rng, as_bomb_pot(usual, bomb_pot), seats)
