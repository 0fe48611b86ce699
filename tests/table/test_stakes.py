"""Rake caps, straddles and the cap on a hand, at a table and in its exports (C4, C5, F10, F11)."""

import pytest

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.formats.phh import replay_hand, write_hand
from dealerd.formats.pokerstars import NoSuchForm
from dealerd.formats.story import tell
from dealerd.poker.variants import GAMES
from dealerd.runtime.amounts import Units
from dealerd.runtime.errors import Refused
from dealerd_services.table.api.requests import preferences_from
from dealerd_services.table.chat.rules import PlayerAllIn, check_no_all_in
from dealerd_services.table.play import commands, state
from dealerd_services.table.play.config_messages import cash_config_from
from dealerd_services.table.play.setting_words import describe_change
from dealerd_services.table.play.terms import changed_terms
from tests.phh.test_export import fields_of, pokerkit_stacks
from tests.support.club import table_config, told
from tests.support.paper_table import PaperHand
from tests.trackers.test_pokerstars_text import TITLES, checked

STRADDLES = {"straddle": "on", "button_straddle": "on", "restraddles": "2"}


def straddles(updates):
    return [e.amount for e in told(updates, "posted") if e.kind == events.POST_KIND_STRADDLE]


def test_c4_a_hand_states_the_one_cap_that_it_has(memory_table):
    rake = Rake(basis_points=5000, caps={2: 3, 3: 7})
    table = memory_table(players=3, rake=rake)
    assert table.snapshot().table.config.rake.cap == 7
    table.turn()
    table.ask("p3", commands.Leave, True)
    for cap in (7, 3):
        table.fail_over()
        assert table.start().rake == Rake(basis_points=5000, cap=cap, no_flop_no_drop=True)
        hand = table.finish()
        assert hand.summary.rake == cap
        assert not replay_hand(fields_of(write_hand(hand.updates))).differs


def test_c4_c8_players_are_told_which_hands_a_cap_is_for_and_only_if_one_changes():
    def changes(*both):
        rakes = (Rake(basis_points=500, cap=300, caps=caps) for caps in both)
        configs = (cash_config_from("t", table_config("holdem", rake=rake)) for rake in rakes)
        return list(map(describe_change, changed_terms(*configs, Units("EUR", 2))))

    assert changes({4: 200}, {2: 100, 3: 200}) == [
        "rake_caps from 2.00 EUR with 2-4 players"
        " to 1.00 EUR with 2 players, 2.00 EUR with 3 players"
    ]
    assert changes({4: 200}, {2: 200, 4: 200, 6: 300}) == []


@pytest.mark.parametrize(
    ("wishes", "amounts"),
    [
        (Preferences(straddle=True), [20]),
        (Preferences(straddle=True, restraddle_up_to=79), [20, 40]),
        (Preferences(straddle=True, restraddle_up_to=1000), [20, 40, 80]),
        (Preferences(restraddle_up_to=1000), []),
        (Preferences(button_straddle=True), [20]),
    ],
)
def test_f10_f11_straddles_follow_wishes_outlast_a_failover_and_export(
    memory_table, wishes, amounts
):
    table = memory_table(players=6, options=STRADDLES, preferences=wishes)
    table.finish(folding=True)
    table.fail_over()
    assert table.snapshot("p1").private[0].preferences == wishes
    table.play("raise 200, call")
    updates = table.finish(folding=True).updates
    assert straddles(updates) == amounts
    assert checked(updates).count("posts straddle") == len(amounts)
    text = write_hand(updates)
    assert not replay_hand(fields_of(text)).differs
    assert pokerkit_stacks(text) == fields_of(text)["finishing_stacks"]


def test_the_new_wishes_are_not_stored_while_a_released_replica_may_read_them():
    wishes = Preferences(straddle=True, button_straddle=True, restraddle_up_to=40)
    assert preferences_from(wishes, format=1) == state.Preferences(straddle=True)


def test_c5_stacks_are_shown_whole_and_the_cap_silences_chat_as_an_all_in_does(memory_table):
    table = memory_table(stacks=[1000] * 3, options={"hand_cap": "200"})
    table.play("raise 100")
    check_no_all_in(table.snapshot())
    table.play("raise 200")
    table.fail_over()
    snapshot = table.snapshot()
    assert sorted(seat.stack for seat in snapshot.seats) == [800, 900, 990]
    assert sorted(seat.stack for seat in snapshot.hand.seats) == [800, 900, 990]
    with pytest.raises(PlayerAllIn):
        check_no_all_in(snapshot)
    table.play("fold, call")
    stacks = [player.finishing_stack for player in table.hand(1).summary.players]
    assert sorted(stacks) == [800, 990, 1210]
    assert table.problems() == []


def test_c5_a_player_who_has_folded_cannot_buy_past_the_largest_stack(memory_table):
    table = memory_table(stacks=[900] * 3, options={"hand_cap": "200"}, max_buy_in=1000)
    player = f"p{table.turn()}"
    table.play("fold")
    with pytest.raises(Refused, match="100"):
        table.ask(player, commands.AddChips, 101)


@pytest.mark.parametrize(("wager", "variant"), [(199, "NT"), (200, "holdem")])
def test_c5_the_exports_tell_of_the_cap(memory_table, wager, variant):
    table = memory_table(stacks=[1000, 1000, 150], options={"hand_cap": "200"})
    table.play_until_turn_of(1)
    table.play(f"raise {wager}")
    updates = table.finish().updates
    fields = fields_of(write_hand(updates))
    assert (fields["variant"], sorted(fields["starting_stacks"])) == (variant, [150, 1000, 1000])
    assert not replay_hand(fields).differs
    assert not replay_hand(fields, site_rules=True).differs

    reached = 2 * (wager == 200)
    text = checked(updates, decimals=2, currency="USD")
    assert "Hold'em No Limit ($0.05/$0.10 - $2 Cap -  USD)" in text
    assert (text.count("and has reached the $2 cap"), text.count("all-in")) == (reached, 1)
    story = "\n".join(tell(updates))
    assert "holdem 5/10, cap 200" in story
    assert (story.count("reaches the cap"), story.count("all-in")) == (reached, 1)


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_c5_capped_hands_of_every_game_export_and_add_up(game):
    options = (("hand_cap", "45"),)
    for seed in range(10):
        updates = PaperHand(game.id, 2 + seed % 4, seed, options=options).seen["p1"]
        assert not replay_hand(fields_of(write_hand(updates))).differs
        if game.id == "short-deck":
            with pytest.raises(NoSuchForm, match="with a cap"):
                checked(updates)
        elif game.id in TITLES:
            assert " - 45 Cap - )" in checked(updates)
