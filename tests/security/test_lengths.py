"""Two hands that look the same are stored at the same lengths, whatever is hidden in them."""

import contextlib
import itertools
from random import Random
from unittest.mock import patch

import pytest

from dealerd.api.v1.prompts_pb2 import Action, AdvanceAction, CardNames
from dealerd.client.bots import choose_action
from dealerd.poker.cards import card_name, parse_card
from dealerd.poker.variants import GAMES
from dealerd.runtime.errors import Refused
from dealerd_services.table.play import commands
from dealerd_services.table.play.state import Preferences
from dealerd_services.table.play.views import padding
from dealerd_services.table.store import compression, packing, sealed
from tests.simulation import fakes
from tests.support.club import passive_action
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import cards_named

_SALT_BYTES = 16


class Onlooker:
    """What shows of a table: its public updates, and how long each sealed blob is."""

    def __init__(self):
        self.public = []
        self.lengths = []
        self.compressed = []
        """Equal input is more than equal length: no choice of names or ids can then undo it."""

    @contextlib.contextmanager
    def at(self, *arguments, **options):
        seal = sealed.Sealer._seal

        def measure(sealer, table, encoded, row):
            blob = seal(sealer, table, encoded, row)
            self.lengths.append((row, len(blob)))
            return blob

        def compress(data):
            self.compressed.append(data)
            return compression.compress(data)

        with (
            patch.object(sealed.Sealer, "_seal", measure),
            patch.object(packing, "compress", compress),
            # The dealer's nonces are held still, like its hashes.
            patch("os.urandom", bytes),
            MemoryTable(*arguments, pause_seconds=60, **options) as table,
        ):
            yield table
            self.public = [view.public for view in table.views]
            stored = table.database.tables[table.id]
            for view in table.views:
                blob = stored.entries[view.sequence]
                opened = table.sealer.open_view(table.id, view.sequence, blob)
                assert (opened, [*opened.private]) == (view, [*view.private])
            for hand in stored.hands:
                record = table.sealer.open_hand(table.id, hand.number, hand.record)
                assert table.seen("p1", record.views) == table.hand_updates(hand.number, "p1")


def tells_apart(first, *others):
    assert all(other.public == first.public for other in others)
    return any(other.lengths != first.lengths for other in others)


def check_alike(first, *others):
    for other in others:
        assert other.public == first.public
        assert other.lengths == first.lengths
        assert other.compressed == first.compressed


def swapping(swaps):
    """A dealer with the same commitments, that opens other cards and salts in some places."""
    back = {new: old for old, new in swaps.items()}

    class Services(fakes.Services):
        def open(self, statement, deck, slots):
            cards, salts = super().open(statement, deck, slots)
            salts = bytearray(salts)
            for index, card in enumerate(cards):
                if card in swaps:
                    salt = Random(swaps[card]).randbytes(_SALT_BYTES)
                    salts[index * _SALT_BYTES : (index + 1) * _SALT_BYTES] = salt
            return bytes(swaps.get(card, card) for card in cards), bytes(salts)

        def reshuffle(self, statement, deck, cards):
            return super().reshuffle(statement, deck, bytes(sorted(back.get(c, c) for c in cards)))

    return Services


def cautious(prompt, rng):
    """Hands go a long way, and some are folded."""
    if not (prompt.can_check or prompt.call):
        return choose_action(prompt, rng)
    if prompt.raise_to.opens and rng.random() < 0.4:
        return Action(raise_to=prompt.raise_to.min)
    return passive_action(prompt, folding=bool(prompt.call) and rng.random() < 0.3)


def swapped(action, swaps):
    if not action.HasField("cards"):
        return action
    cards = map(parse_card, action.cards.names)
    return Action(cards=CardNames(names=[card_name(swaps.get(card, card)) for card in cards]))


def look_alikes(game, count, seed=0, **rules):
    """A hand, and `count` more with the same public bytes, in which each unseen card is another."""
    options = {"players": 4, "seed": seed, "options": rules}
    first, script, rng = Onlooker(), [], Random(seed)
    with first.at(game, services=swapping({}), **options) as table:
        deck = table.loaded.hand.began.statement.deck
        while not table.has_ended(1):
            script.append(cautious(table.prompt(), rng))
            table.act(script[-1])
        seen = cards_named(table.updates())
    unseen = [card for card in deck if card_name(card) not in seen]

    hands = [first]
    for _ in range(4 * count):
        swaps, other = dict(zip(unseen, rng.sample(unseen, len(unseen)), strict=True)), Onlooker()
        # With other cards, an action may be illegal or a mucked hand may win.
        with (
            contextlib.suppress(Refused),
            other.at(game, services=swapping(swaps), **options) as table,
        ):
            for action in script:
                table.act(swapped(action, swaps))
        if other.public == first.public:
            hands.append(other)
        if len(hands) > count:
            return hands
    return look_alikes(game, count, seed + 1, **rules)


@pytest.mark.parametrize("game", GAMES)
def test_no_length_depends_on_a_hidden_card(game):
    hands = look_alikes(game, 1)
    assert {row.split("/")[0] for row, _ in hands[0].lengths} >= {"entry", "table", "hand"}
    check_alike(*hands)


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("holdem", {"showdown": "in-turn"}),
        ("jacks-or-better", {"forced": "blinds"}),
        ("seven-card-draw", {"draw": "3A"}),
    ],
)
def test_nor_under_the_home_games_options(game, rules):
    check_alike(*look_alikes(game, 1, **rules))


def test_s6_no_length_tells_a_muck_from_a_beaten_hand_left_to_the_dealer():
    def last_to_show(answer):
        onlooker = Onlooker()
        with onlooker.at(players=6, options={"showdown": "in-turn"}) as table:
            while not table.prompt().can_muck:
                table.act(passive_action(table.prompt()))
            table.play(f"accept, accept, accept, accept, accept, {answer}")
        return onlooker

    check_alike(last_to_show("muck"), last_to_show("decline"))


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_nor_in_more_hands(game):
    check_alike(*look_alikes(game, 3, seed=100))


def test_compressing_whole_blobs_would_be_found(monkeypatch):
    pack, unpack = packing.pack, packing.unpack

    def pack_naively(public, hidden):
        return pack(len(public).to_bytes(4) + public + hidden, b"")

    def unpack_naively(data):
        whole, _ = unpack(data)
        end = 4 + int.from_bytes(whole[:4])
        return whole[4:end], whole[end:]

    monkeypatch.setattr(packing, "pack", pack_naively)
    monkeypatch.setattr(packing, "unpack", unpack_naively)
    assert tells_apart(*look_alikes("holdem", 2))


@pytest.mark.long
@pytest.mark.parametrize("game", ["jacks-or-better", "heinz-57"])
def test_a_prompt_that_depends_on_the_cards_would_show_without_padding(game, monkeypatch):
    """Only some hands may open in the first game, and may draw four in the second."""
    check_alike(*look_alikes(game, 3))

    def unpadded(part, _):
        twin = type(part).FromString(part.SerializeToString())
        twin.ClearField("player_id")
        return twin

    monkeypatch.setattr(padding, "_twin", unpadded)
    assert tells_apart(*look_alikes(game, 3))


def test_no_length_tells_whether_a_passed_card_came_back():
    def passing(order):
        onlooker, passes = Onlooker(), []
        with onlooker.at("anaconda") as table:
            while len(passes) < 6:
                prompt = table.prompt()
                if not prompt.HasField("cards"):
                    table.act(passive_action(prompt))
                    continue
                passed = [*itertools.chain(*passes)]
                names = sorted(prompt.cards.candidates, key=lambda name: order * passed.count(name))
                passes.append(names[: prompt.cards.max])
                table.act(Action(cards=CardNames(names=passes[-1])))
            table.manage(commands.Void, 1)
            [*_, last] = table.hand_updates(1, "p1")
        return onlooker, len(last.private[0].late_openings)

    hands, openings = zip(passing(1), passing(-1), strict=True)
    assert openings == (6, 5)
    check_alike(*hands)


def in_advance(quiet=True, **choice):
    return lambda table, player: table.act_in_advance(player, AdvanceAction(**choice), quiet)


def ask_to_show(table, player):
    table.ask(player, commands.ShowCards, table.snapshot(player).hand.start.number)


def after_choices(choices, script, fail_over=False):
    """The big blind chooses, and the others play until the hand is called off."""
    onlooker = Onlooker()
    with onlooker.at(players=4) as table:
        player = f"p{table.start().big_blind_seat}"
        for choose in choices:
            choose(table, player)
        if fail_over:
            table.fail_over()
        table.play(script)
        table.manage(commands.Void, 1)
    return onlooker


CHOICES = [{"check_or_fold": True}, {"call": 0}, {"call": 2**63 - 1}, {}]


@pytest.mark.parametrize("fail_over", [False, True])
def test_no_length_tells_what_was_chosen_quietly(fail_over):
    """A raise drops some of these choices, and leaves the others."""
    choices = [*(in_advance(**choice) for choice in CHOICES), ask_to_show]
    hands = [after_choices([choose], "raise 30, call", fail_over) for choose in choices]
    assert any(row.startswith("quiet") for row, _ in hands[0].lengths)
    check_alike(*hands)
    pairs = itertools.product([choices[0], ask_to_show], choices[1:3])
    check_alike(*(after_choices(pair, "raise 30", fail_over) for pair in pairs))


def test_no_length_tells_what_was_chosen_with_an_update():
    choices = [in_advance(quiet=False, **choice) for choice in CHOICES]
    check_alike(*(after_choices([choose], "call, raise 30") for choose in choices))


def test_no_length_tells_that_a_choice_was_dropped_at_its_turn():
    choices = [in_advance(call=7), in_advance()]
    check_alike(*(after_choices([choose], "call, call, call, check") for choose in choices))


def test_no_length_tells_a_preference():
    def preferring(**changes):
        onlooker = Onlooker()
        with onlooker.at() as table:
            table.ask("p1", commands.SetPreferences, Preferences(**changes))
            table.finish(folding=True)
            chosen = table.snapshot("p1").private[0].preferences
            table.fail_over()
            assert table.snapshot("p1").private[0].preferences == chosen
        return onlooker

    check_alike(
        preferring(always_show=True),
        preferring(top_up_to=1),
        preferring(straddle=True, top_up_to=900),
    )
