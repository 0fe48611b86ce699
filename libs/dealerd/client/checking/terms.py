"""A hand's stakes, rake, button and blinds, held to the table's settings and the hand before."""

from collections.abc import Iterable
from functools import lru_cache

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1 import games_pb2
from dealerd.api.v1.tables_pb2 import Rake as RakeMessage
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.client.checking.seen_hand import SeenHand
from dealerd.fairness import BadProof
from dealerd.formats.game_messages import LIMITS, rake_from, stakes_from
from dealerd.formats.mix_messages import mix_game_from
from dealerd.poker import (
    BadConfiguration,
    HandSetup,
    Rake,
    Rotation,
    Rules,
    configure,
    set_up_hand,
    stakes_of,
)
from dealerd.poker.events import PostKind
from dealerd.poker.positions import Lineup, Positions, left_of
from dealerd.poker.rules import Forced


def games_of(config: TableConfig) -> tuple[Rules, ...]:
    """The games that a table deals. There are none if this client does not know them."""
    rotation = rotation_of(config)
    return rotation.games if rotation else ()


def rotation_of(config: TableConfig) -> Rotation | None:
    return _rotation_of(config.SerializeToString(deterministic=True))


@lru_cache(maxsize=4096)
def _rotation_of(encoded: bytes) -> Rotation | None:
    config = TableConfig.FromString(encoded)
    if not LIMITS.keys() >= {config.limit, *(each.limit for each in config.games)}:
        return None
    if config.rotation not in games_pb2.Rotation.values():
        return None
    try:
        return configure(
            config.game_id,
            LIMITS[config.limit],
            stakes_from(config.stakes),
            config.options,
            seats=config.seats,
            tournament=not config.currency,
            rake=_rake_from(config.rake),
            mix=[mix_game_from(each) for each in config.games],
            dealers_choice=config.rotation == games_pb2.ROTATION_DEALERS_CHOICE,
        )
    except BadConfiguration:
        return None


def _rake_from(message: RakeMessage) -> Rake:
    return rake_from(message) if message.basis_points else Rake()


def has_terms(started: events.HandStarted, rules: Rules) -> bool:
    return (
        (started.game_id, LIMITS.get(started.limit)) == (rules.game, rules.limit)
        and stakes_from(started.stakes) == stakes_of(rules)
        and dict(started.options) == dict(rules.options)
        and _rake_from(started.rake) == rules.rake.for_players(len(started.players))
    )


def set_up(
    rules: Rules, started: events.HandStarted, posted: Iterable[events.Posted], *, last_two: bool
) -> HandSetup:
    """The hand as it started. Who straddles or posts to be dealt in shows only in `posted`."""
    stacks = {player.seat: player.starting_stack for player in started.players}
    blinds = (started.small_blind_seat, started.big_blind_seat)
    if not _are_possible(rules, started):
        raise BadProof("play", "the button and the blinds are not where the rules allow")

    def posters(kind: int) -> tuple[int, ...]:
        seats = {post.seat for post in posted if post.kind == kind}
        return () if rules.tournament else tuple(sorted(seats.intersection(stacks)))

    live = tuple(seat for seat in posters(events.POST_KIND_LIVE_POST) if seat not in blinds)
    positions = Positions(started.button, *blinds)
    lineup = Lineup(positions, tuple(stacks), {}, live, posters(events.POST_KIND_DEAD_POST))
    straddlers = posters(events.POST_KIND_STRADDLE)
    return set_up_hand(
        rules,
        lineup,
        stacks,
        straddlers=straddlers,
        last_two=last_two,
        button_straddlers=straddlers if len(straddlers) == 1 else (),
        restraddlers={seat: stacks[seat] for seat in straddlers},
    )


def _are_possible(rules: Rules, started: events.HandStarted) -> bool:
    seats = [player.seat for player in started.players]
    small, big = started.small_blind_seat, started.big_blind_seat
    if not rules.has_button:
        return (started.button, small, big) == (0, 0, 0)
    if rules.forced is not Forced.BLINDS:
        return started.button in seats and (small, big) == (0, 0)
    if len(seats) == 2 and not (started.button == small and small in seats):  # F4
        return False
    return big in seats and (not small or (small in seats and big == left_of(small, seats)))


def fault_in_rotation(previous: events.HandStarted, hand: SeenHand, setup: HandSetup) -> str:
    """While the same players go on with blinds, or without, the next seats are due (F2-F4, F6)."""
    started = hand.started
    players = [(player.seat, player.player_id) for player in started.players]
    if (
        not setup.rules.has_button
        or previous.number + 1 != started.number
        or not previous.button
        or bool(previous.big_blind_seat) != bool(started.big_blind_seat)
        or [(player.seat, player.player_id) for player in previous.players] != players
        or hand.has_newcomers
    ):
        return ""
    if not _have_moved_on(setup.rules, previous, started):
        return "the button and the blinds did not move on to the next seats"
    if any(post.kind in (PostKind.LIVE_POST, PostKind.DEAD_POST) for post in setup.posts):
        return "a player who had missed no hand was made to post"
    return ""


def _have_moved_on(rules: Rules, previous: events.HandStarted, started: events.HandStarted) -> bool:
    seats = [player.seat for player in started.players]
    button, small = started.button, started.small_blind_seat
    if rules.forced is not Forced.BLINDS:
        return button == left_of(previous.button, seats)
    if len(seats) == 2:
        return started.big_blind_seat == left_of(previous.big_blind_seat, seats)
    if small != left_of(button, seats):
        return False
    if rules.moving_button:
        return button == left_of(previous.button, seats)
    # F3: after a hand with no small blind, the button is on that empty seat.
    follows = (button if button in seats else 0) == previous.small_blind_seat
    return follows and small == previous.big_blind_seat
