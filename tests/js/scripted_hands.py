"""Seeded tables and hands on the Python engine, written down for the JavaScript one to repeat."""

import functools
import re

from google.protobuf.json_format import MessageToDict
from msgspec import Struct
from msgspec.structs import replace

from dealerd.api.v1 import events_pb2
from dealerd.formats.game_messages import LIMIT_NUMBERS, stakes_message
from dealerd.poker import (
    BadConfiguration,
    Hand,
    Rake,
    RuleRefusal,
    Seated,
    Stakes,
    game_info,
    next_lineup,
    rank_hands,
    set_up_hand,
    stakes_of,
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
from dealerd.poker.bomb_pots import BombPot, as_bomb_pot
from dealerd.poker.cards import UNKNOWN
from dealerd.poker.events import BoardDealt, CardsDealt, HandRanked
from dealerd.poker.positions import Debt
from dealerd.poker.ranking import Ranking
from dealerd.poker.waits import ActionsWanted, CardsWanted, PromptKind, RanksWanted, ReshuffleWanted
from dealerd_services.table.play.config import Config, Timing, rotation_of
from dealerd_services.table.play.config_messages import config_message, rake_message
from tests.poker import random_stakes
from tests.poker.random_play import NUMBERS, RandomHand

RAKES = [Rake(), Rake(0, 5), Rake(500, 30), Rake(1000, 0, no_flop_no_drop=False)]
SPELLINGS = {"on": [" ON", "true", "1"], "off": ["No", "0"], "3A": ["3a"], "2": ["02"]}
WAITS = (ActionsWanted, CardsWanted, ReshuffleWanted, RanksWanted)


@functools.cache
def camel_case(name):
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def plain(value):
    """A value of the Python engine, as the JavaScript one has it."""
    if isinstance(value, list | tuple):
        return [item if type(item) is int else plain(item) for item in value]
    if not isinstance(value, Struct):
        return value
    data = {camel_case(name): plain(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, Ranking):
        return {name: part for name, part in data.items() if part}
    if isinstance(value, HandRanked):
        del data["cards"], data["description"]
    if value.__struct_config__.tag or isinstance(value, WAITS):
        data["type"] = type(value).__name__
    return data


def random_table(rng, game, limit, size=10):
    """A cash or tournament table, with a random choice of the stakes and options that fit."""
    is_cash = rng.random() < 0.75
    config = Config("t", game, limit, stakes_of_size(game, limit, size), (), 2, Timing())
    if is_cash:
        config = replace(config, currency="PLAY", rake=rng.choice(RAKES))

    def changed(**changes):
        try:
            rotation_of(replace(config, **changes))
        except BadConfiguration:
            return config
        return replace(config, **changes)

    for option in game_info(game).options:
        if option.name not in random_stakes.STAKES_OPTIONS and rng.random() < 0.6:
            value = str(rng.choice(option.values or range(NUMBERS[option.name] + 1)))
            options = (*config.options, (option.name, rng.choice(SPELLINGS.get(value, [value]))))
            config = changed(options=options)
            if option.name == "forced":
                stakes = stakes_of_size(game, limit, size, options=dict(options))
                config = changed(options=options, stakes=stakes)
    for name in rng.sample(Stakes.__struct_fields__, 3):
        named = {name: rng.choice([0, size // 3, size, 3 * size])}
        config = changed(stakes=replace(rng.choice([config.stakes, Stakes()]), **named))
    side = random_stakes.beside(rng)
    config = changed(rake=random_stakes.with_random_caps(side, config.rake))
    for choice in random_stakes.random_stakes_options(side, size):
        config = changed(options=tuple((dict(config.options) | choice).items()))
    return config


def terms_of(config, rules, players=2):
    """The table's `TableConfig`, and the terms of a `HandStarted` as `fill_start` gives them."""
    started = events_pb2.HandStarted(
        game_id=rules.game,
        limit=LIMIT_NUMBERS[rules.limit],
        stakes=stakes_message(stakes_of(rules)),
        options=dict(rules.options),
        rake=rake_message(rules.rake.for_players(players)) if rules.rake.basis_points else None,
        players=[events_pb2.HandPlayer()] * players,
    )
    return MessageToDict(config_message(config)), MessageToDict(started)


def random_lineup(rng, rules, players):
    seats = sorted(rng.sample(range(1, 11), players))
    lineup = next_lineup(rules, None, [Seated(seat) for seat in seats], rng.randrange(100))
    if rng.random() < 0.4:
        seated = [Seated(s, rng.random() < 0.9, rng.choice(list(Debt)), True) for s in seats]
        return next_lineup(rules, lineup.positions, seated, 0) or lineup
    return lineup


class ScriptedHand:
    """A random hand as one viewer knows it, with each call on the engine and its result."""

    def __init__(self, rng, game, limit, bomb_pot=None):
        """`bomb_pot` is the declaration of the kind to deal, if any."""
        size, deep = rng.choice([(10, 5000), (10, 5000), (10, 5000), (10**14 + 1, 2**58)])
        config = random_table(rng, game, limit, size)
        rules = rng.choice(rotation_of(config).games)
        most = game_info(game).max_seats
        if bomb_pot:
            kind = BombPot(1, rng.choice([1, size, 2 * size]), bomb_pot.rules().board_count)
            config, most = replace(config, currency="PLAY", bomb_pot=kind), bomb_pot.seats
            rules = as_bomb_pot(rotation_of(config).games[0], kind)
        lineup = random_lineup(rng, rules, rng.choice([2, 3, rng.randint(2, most), most]))
        seats = lineup.dealt_in
        short, middling = 6 * size // 5, 6 * size
        depths = rng.choice([(short,), (short, middling, 40 * size), (middling, deep), (deep,)])
        stacks = {seat: rng.randint(1, rng.choice(depths)) for seat in seats}
        straddlers = rng.sample(seats, len(seats) - 1)
        last_two = rng.random() < 0.5
        others = random_stakes.random_straddlers(random_stakes.beside(rng), seats)
        setup = set_up_hand(
            rules, lineup, stacks, straddlers=straddlers, last_two=last_two, **others
        )

        self.rng = rng
        self.hand = Hand(setup)
        self.real = RandomHand(rng, setup)
        self.seen = rng.choice([seats, seats[:1], ()])
        self.calls, self.results = [], []
        table, started = terms_of(config, rules, len(seats))
        self.script = {
            "config": table,
            "started": started,
            "lineup": plain(lineup),
            "stacks": [(seat, str(stack)) for seat, stack in stacks.items()],
            "choices": {"straddlers": straddlers, "lastTwo": last_two}
            | {camel_case(name): seats for name, seats in others.items()},
            "calls": self.calls,
        }

    def play(self):
        self._call("start")
        while not self.hand.over:
            if self.rng.random() < 0.1:
                self._try_wrong_commands()
            self._step()
        for seat in self.hand.players:
            self._call("show", seat)
        self._try_wrong_commands()
        self._note(["players"], list(self.hand.players.values()))
        self._note(["boards"], self.hand.boards)
        self._note(["over"], self.hand.over)
        return self

    def _step(self):
        waiting = self.real.hand.waiting
        if isinstance(waiting, ActionsWanted):
            self._act(self.rng.choice(waiting.prompts))
            return
        if isinstance(waiting, RanksWanted):
            for seat in self.hand.players:
                self._name_cards(seat)
        self._note(["waiting"], self.hand.waiting)
        events = self.real.step()
        if isinstance(waiting, CardsWanted):
            self._call("supply_cards", self._visible(waiting, events))
        elif isinstance(waiting, ReshuffleWanted):
            self._call("supply_reshuffle")
        else:
            self._call("supply_ranks", [None] * len(waiting.hands))
            show = [seat for seat in self.hand.players if self.rng.random() < 0.2]
            self._note(["showDown", show], self.hand.supply_ranks(rank_hands(waiting), show))

    def _visible(self, wanted, events):
        cards = [UNKNOWN] * wanted.count
        if len(self.seen) > 1:
            cards = self.real.decks[wanted.deck][wanted.position :][: wanted.count]
        for event in events:
            if isinstance(event, CardsDealt | BoardDealt):
                for index, position in enumerate(event.positions):
                    if isinstance(event, BoardDealt) or event.up[index] or event.seat in self.seen:
                        cards[position - wanted.position] = event.cards[index]
        return cards

    def _act(self, prompt):
        seat = prompt.seat
        is_bet = prompt.kind is PromptKind.BET
        turns_up = prompt.kind in (PromptKind.EXPOSE, PromptKind.SHOW)
        if turns_up or (is_bet and self.rng.random() < 0.05):
            self._name_cards(seat)
        self._note(["waiting"], self.hand.waiting)
        if self.rng.random() < 0.3:
            self._try_wrong_actions(self.hand.prompt_for(seat))
        action = self.real.choose(prompt)
        self.real.hand.act(seat, action)
        if isinstance(action, ChooseCards):
            held = self.hand.players[seat].cards
            action = ChooseCards(tuple(card if card in held else UNKNOWN for card in action.cards))
        self._call("act", seat, action)

    def _name_cards(self, seat):
        self._call("name_cards", seat, self.real.hand.players[seat].cards)

    def _try_wrong_actions(self, prompt):
        self._call("default_action", prompt.seat)
        offers = {
            Fold(): prompt.fold,
            Check(): prompt.check,
            Call(): prompt.call,
            BringIn(): prompt.bring_in,
            Agree(): prompt.agree,
            Decline(): prompt.decline,
            Muck(): prompt.muck,
            RaiseTo(20): prompt.raise_to,
            ChooseCards(): prompt.cards,
        }
        wrong = self.rng.sample([action for action, offered in offers.items() if not offered], 2)
        if legal := prompt.raise_to:
            wrong += [RaiseTo(legal.smallest - 1), RaiseTo(legal.largest + 1)]
            if legal.fixed and legal.smallest + 1 < legal.largest:
                wrong.append(RaiseTo(legal.smallest + 1))
        if choice := prompt.cards:
            wrong += map(ChooseCards, wrong_choices(choice))
        for action in wrong:
            self._call("act", prompt.seat, action)
            assert self.results[-1] == "RuleRefusal", action

    def _try_wrong_commands(self):
        waiting = self.hand.waiting
        seat = self.rng.choice(list(self.hand.players))
        self._call("start")
        self._call("show", seat)
        self._call("prompt_for", seat)
        self._call("name_cards", seat, [0] * 9)
        self._call("supply_cards", [])
        self._call("supply_ranks", [])
        if not self.hand.prompt_for(seat):
            self._call("act", seat, Fold())
        if not isinstance(waiting, ReshuffleWanted):
            self._call("supply_reshuffle")
        if isinstance(waiting, CardsWanted):
            held = [card for card in self.hand.players[seat].cards if card != UNKNOWN]
            if held and not self.hand.players[seat].folded:
                self._call("supply_cards", held[:1] + [UNKNOWN] * (waiting.count - 1))
            if waiting.count > 1:
                self._call("supply_cards", [51] * waiting.count)

    def _call(self, name, *arguments):
        try:
            result = getattr(self.hand, name)(*arguments)
        except RuleRefusal:
            result = "RuleRefusal"
        call = [camel_case(name), *plain(arguments)]
        if arguments and isinstance(arguments[-1], RaiseTo):
            call[-1]["raiseTo"] = str(arguments[-1].raise_to)
        self._note(call, result)

    def _note(self, call, result):
        self.calls.append(call)
        self.results.append(plain(result))


def wrong_choices(choice):
    """Too many cards, one that is not held, too few, one twice, and none kept that must be."""
    among, most = choice.among, choice.most
    stranger = next(card for card in range(52) if card not in among)
    yield (*among, stranger)[: most + 1]
    yield (stranger, *among)[:most]
    if choice.fewest:
        yield among[: choice.fewest - 1]
    if most > 1 and among[0] != UNKNOWN:
        yield (among[0], *among)[:most]
    if 0 < len(choice.keep_one_of) <= most:
        others = [card for card in among if card not in choice.keep_one_of]
        yield (*choice.keep_one_of, *others)[:most]
