"""Seeded random tables, players and decks."""

import contextlib

from dealerd.poker import (
    Hand,
    Rake,
    Seated,
    configure,
    next_lineup,
    rank_hands,
    set_up_hand,
    stakes_of_size,
)
from dealerd.poker.actions import (
    Agree,
    BringIn,
    Call,
    Check,
    ChooseCards,
    Decline,
    Fold,
    Muck,
    RaiseTo,
)
from dealerd.poker.positions import Debt
from dealerd.poker.refusals import BadConfiguration
from dealerd.poker.waits import ActionsWanted, CardsWanted, ReshuffleWanted
from tests.poker import random_stakes
from tests.poker.home_options import with_home_values, without_home_values

NUMBERS = {"ante": 3, "bring_in": 4, "cap": 5, "max_antes": 3, "trade_laps": 3, "hands_per_game": 2}


def random_rotation(rng, game, limit, seats, *, stakes_options=True, home_rng=None):
    """A table of this game with a random choice of the options that fit.

    The home games' options are drawn from `home_rng` alone, and without it there are none.
    """
    rake = rng.choice([Rake(), Rake(), Rake(500, 30), Rake(1000, 0, no_flop_no_drop=False)])

    def configured(options):
        stakes = stakes_of_size(game, limit, 10, options=options)
        return configure(game, limit, stakes, options, seats=seats, rake=rake)

    options = {}
    draws = [(rng, option) for option in without_home_values(game)]
    draws += [(home_rng, option) for option in with_home_values(game) if home_rng]
    for source, option in draws:
        if option.name not in random_stakes.STAKES_OPTIONS and source.random() < 0.5:
            value = source.choice(option.values or range(NUMBERS[option.name] + 1))
            try:
                configured(options | {option.name: str(value)})
            except BadConfiguration:
                continue
            options[option.name] = str(value)
    if stakes_options:
        side = random_stakes.beside(rng)
        rake = random_stakes.with_random_caps(side, rake)
        for choice in random_stakes.random_stakes_options(side):
            with contextlib.suppress(BadConfiguration):
                configured(options | choice)
                options |= choice
    return configured(options)


def random_setup(rng, rules, players):
    """Any seats and stacks. One lineup in three follows a hand that some players missed."""
    seats = sorted(rng.sample(range(1, 11), players))
    seated = [Seated(seat) for seat in seats]
    lineup = next_lineup(rules, None, seated, rng.randrange(100))
    if rng.random() < 1 / 3:
        seated = [Seated(s, rng.random() < 0.9, rng.choice(list(Debt)), True) for s in seats]
        lineup = next_lineup(rules, lineup.positions, seated, 0) or lineup
    depths = rng.choice([(12,), (12, 60, 400), (60, 400), (5000,)])
    stacks = {seat: rng.randint(1, rng.choice(depths)) for seat in seats}
    others = random_stakes.random_straddlers(random_stakes.beside(rng), seats)
    return set_up_hand(rules, lineup, stacks, straddlers=rng.sample(seats, players // 2), **others)


def random_cards(rng, choice):
    count = rng.choice([choice.most, rng.randint(choice.fewest, choice.most)])
    among = list(choice.among)
    if choice.keep_one_of and count == choice.most:
        among.remove(rng.choice(choice.keep_one_of))
    return tuple(rng.sample(among, count))


def random_action(rng, prompt, folding=0.15, raising=0.25):
    if prompt.muck:
        return rng.choice([Agree(), Decline(), Muck()])
    if prompt.fold and rng.random() < (folding if prompt.call else folding / 8):
        return Fold()
    if (legal := prompt.raise_to) and rng.random() < raising:
        between = legal.smallest if legal.fixed else rng.randint(legal.smallest, legal.largest)
        return RaiseTo(rng.choice([legal.smallest, legal.smallest, between, legal.largest]))
    if prompt.decline and rng.random() < (0.1 if prompt.agree else 0.6):
        return Decline()
    if prompt.cards:
        return ChooseCards(random_cards(rng, prompt.cards))
    if prompt.agree:
        return Agree()
    if prompt.bring_in:
        return BringIn()
    return Call() if prompt.call else Check()


class RandomHand:
    """A hand with random decks and players, played one input at a time."""

    def __init__(self, rng, setup):
        self.rng = rng
        self.hand = Hand(setup)
        self.decks = [rng.sample(setup.rules.deck, len(setup.rules.deck))]
        self.folding = rng.choice([0, 0.15, 0.3])
        self.raising = rng.choice([0, 0.1, 0.25, 0.5])
        self.events = self.hand.start()

    def step(self):
        hand, waiting = self.hand, self.hand.waiting
        if isinstance(waiting, ActionsWanted):
            prompt = self.rng.choice(waiting.prompts)
            events = hand.act(prompt.seat, self.choose(prompt))
        elif isinstance(waiting, CardsWanted):
            events = hand.supply_cards(
                self.decks[waiting.deck][waiting.position :][: waiting.count]
            )
        elif isinstance(waiting, ReshuffleWanted):
            self.decks.append(self.rng.sample(waiting.cards, len(waiting.cards)))
            events = hand.supply_reshuffle()
        else:
            events = hand.supply_ranks(rank_hands(waiting))
        self.events += events
        return events

    def choose(self, prompt):
        return random_action(self.rng, prompt, self.folding, self.raising)

    def finish(self):
        while not self.hand.over:
            self.step()
        return self
