"""Everything that is fixed before a hand starts."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from dealerd.poker.events import PostKind
from dealerd.poker.positions import Lineup
from dealerd.poker.rules import Forced, Rules
from dealerd.poker.straddles import straddles_of


class Post(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A forced bet at its full size. A short player posts what they have (F7)."""

    seat: int
    kind: PostKind
    amount: int


class HandSetup(
    Struct, frozen=True, tag="HandSetup", omit_defaults=True, forbid_unknown_fields=True
):
    """With the hand's events, this is all that is needed to rebuild it. It is public."""

    rules: Rules
    stacks: tuple[tuple[int, int], ...]
    """(seat, chips) for each player dealt in, by rising seat."""
    button: int
    """It may be an empty seat (F3), and is 0 in a game that has none."""
    posts: tuple[Post, ...]
    """In the order of payment."""
    last_two: bool = False
    """These are the last two entrants of a tournament (B12)."""

    @property
    def seat_order(self) -> tuple[int, ...]:
        """The seats dealt in, starting left of the button (G3)."""
        return _seat_order([seat for seat, _ in self.stacks], self.button)


def set_up_hand(
    rules: Rules,
    lineup: Lineup,
    stacks: Mapping[int, int],
    *,
    straddlers: Collection[int] = (),
    last_two: bool = False,
    button_straddlers: Collection[int] = (),
    restraddlers: Mapping[int, int] | None = None,
) -> HandSetup:
    """Work out the forced bets (F7-F11, V1) and the cap of the rake (C4).

    `straddlers` are the seats that would straddle left of the big blind, and `button_straddlers`
    those that would on the button. `restraddlers` gives each seat's largest re-straddle.
    """
    if rules.rake.caps:
        rules = replace(rules, rake=rules.rake.for_players(len(lineup.dealt_in)))
    positions = lineup.positions
    button = positions.button if rules.has_button else 0
    posts: list[Post] = []
    if rules.ante and not rules.big_blind_ante:
        order = _seat_order(lineup.dealt_in, button)
        posts += [Post(seat, PostKind.ANTE, rules.ante) for seat in order]

    if rules.forced is Forced.BUTTON_BLIND:
        posts.append(Post(button, PostKind.BIG_BLIND, rules.big_blind))
    elif rules.forced is Forced.BLINDS:
        if rules.small_blind and positions.small_blind in lineup.dealt_in:
            posts.append(Post(positions.small_blind, PostKind.SMALL_BLIND, rules.small_blind))
        posts.append(Post(positions.big_blind, PostKind.BIG_BLIND, rules.big_blind))
        if rules.big_blind_ante and rules.ante:
            posts.append(Post(positions.big_blind, PostKind.BIG_BLIND_ANTE, rules.ante))
        straddles = straddles_of(
            rules, lineup, stacks, straddlers, button_straddlers, restraddlers or {}
        )
        posts += [Post(seat, PostKind.STRADDLE, amount) for seat, amount in straddles.items()]
        live = [seat for seat in lineup.live_posts if seat not in straddles]
        posts += [Post(seat, PostKind.LIVE_POST, rules.big_blind) for seat in live]
        posts += [Post(seat, PostKind.DEAD_POST, rules.small_blind) for seat in lineup.dead_posts]

    dealt_in = tuple([(seat, stacks[seat]) for seat in lineup.dealt_in])
    return HandSetup(rules, dealt_in, button, tuple(posts), last_two)


def _seat_order(seats: Collection[int], button: int) -> tuple[int, ...]:
    return tuple([seat for seat in seats if seat > button] + [s for s in seats if s <= button])
