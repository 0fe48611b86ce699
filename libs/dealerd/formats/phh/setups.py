"""From a hand's fields to the engine's setup. Player `pN` sits in seat N."""

from msgspec.structs import fields as struct_fields
from msgspec.structs import replace

from dealerd.formats.phh.errors import BadHistory
from dealerd.formats.phh.fields import Fields
from dealerd.formats.phh.variants import CODES
from dealerd.poker import HandSetup, Limit, Rake, Rules, Stakes, configure, stakes_of_size
from dealerd.poker.bomb_pots import (
    BOMB_POTS,
    DEALT_GAMES,
    USUAL_GAMES,
    BombPot,
    as_bomb_pot,
    check_bomb_pot,
)
from dealerd.poker.events import PostKind
from dealerd.poker.hand_setup import Post


def setup_of(fields: Fields) -> HandSetup:
    """Raises `BadHistory` or `BadConfiguration`."""
    stacks = fields.amounts("starting_stacks")
    rules = _rules_of(fields)
    seats = list(range(1, fields.players + 1))
    # Heads-up, the arrays of forced bets start with the button.
    posting = seats[::-1] if len(seats) == 2 else seats
    blinds = [] if rules.stud else fields.amounts("blinds_or_straddles", signed=True)
    live = _live_posts(dict(zip(posting, blinds, strict=False)), rules)
    if "_stakes" not in fields:
        sizes = {post.kind: post.amount for post in live}
        big_blind = sizes.get(PostKind.BIG_BLIND, 0)
        small_blind = sizes.get(PostKind.SMALL_BLIND, 0 if rules.short_deck else big_blind // 2)
        rules = replace(rules, big_blind=big_blind, small_blind=small_blind)
    before, after = _dead_posts(fields, posting, live)
    button = seats[-1] if rules.has_button else 0
    return HandSetup(rules, tuple(enumerate(stacks, 1)), button, (*before, *live, *after))


def _rules_of(fields: Fields) -> Rules:
    variant = fields.get("variant", str)
    if variant in CODES:
        game, limit = CODES[variant]
    elif variant in DEALT_GAMES and fields.get("_limit", str) in tuple(Limit):
        game, limit = variant, Limit(fields.get("_limit", str))
    else:
        raise BadHistory(
            f"variant {variant[:40]!r} is none of {', '.join(CODES)}, nor a game's id with a _limit"
        )
    options = _pairs(fields, "_options")
    rake = Rake(
        fields.get("_rake_basis_points", int, 0),
        fields.size("_rake_cap") if "_rake_cap" in fields else 0,
        fields.get("_no_flop_no_drop", bool, True),
    )
    if game in BOMB_POTS:
        rules = _bomb_pot_rules(fields, game, limit, options, rake)
    else:
        is_named = "_stakes" in fields
        stakes = _stakes_of(fields) if is_named else stakes_of_size(game, limit, 2, options=options)
        rules = configure(game, limit, stakes, options, seats=fields.players, rake=rake).games[0]
    names = ["small_bet", "big_bet"] if limit is Limit.FIXED_LIMIT else ["min_bet"]
    sizes = {name: fields.size(name) for name in names}
    if not all(sizes.values()):
        raise BadHistory(f"{' and '.join(names)} must be above 0")
    if rules.stud:
        sizes["bring_in"] = fields.size("bring_in")
    return replace(rules, cap=0, **sizes)


def _bomb_pot_rules(
    fields: Fields, game: str, limit: Limit, options: dict[str, str], rake: Rake
) -> Rules:
    """With the smallest bets, which the file's own then replace."""
    usual, seats = USUAL_GAMES[game], fields.players
    stakes = stakes_of_size(usual, limit, 1, options=options)
    rules = configure(usual, limit, stakes, options, seats=seats, rake=rake).games[0]
    bomb_pot = BombPot(1, max(fields.amounts("antes")), BOMB_POTS[game].rules().board_count)
    check_bomb_pot(bomb_pot, [rules], seats)
    return as_bomb_pot(rules, bomb_pot)


def _pairs(fields: Fields, name: str) -> dict[str, str]:
    parts = (text.partition("=") for text in fields.texts(name, []))
    return {key: value for key, _, value in parts}


def _stakes_of(fields: Fields) -> Stakes:
    names = {field.name for field in struct_fields(Stakes)}
    pairs = _pairs(fields, "_stakes")
    if not all(
        name in names and size.isdecimal() and len(size) < 20 for name, size in pairs.items()
    ):
        raise BadHistory('_stakes must hold sizes in chips, such as "big_blind=10"')
    return Stakes(**{name: int(size) for name, size in pairs.items()})


def _live_posts(amounts: dict[int, int], rules: Rules) -> list[Post]:
    """The blinds rise, since the player after the largest opens."""
    blinds = [
        (seat, amounts[seat])
        for seat in sorted(amounts, key=amounts.__getitem__)
        if amounts[seat] > 0
    ]
    kinds = [PostKind.SMALL_BLIND, PostKind.BIG_BLIND, *[PostKind.STRADDLE] * len(blinds)]
    may_straddle = rules.straddle or rules.button_straddle
    no_small_blind = may_straddle and blinds and blinds[0][1] > rules.small_blind
    if len(blinds) == 1 or no_small_blind:
        del kinds[0]
    posts = [Post(seat, kind, amount) for (seat, amount), kind in zip(blinds, kinds, strict=False)]
    return posts + [Post(s, PostKind.LIVE_POST, -each) for s, each in amounts.items() if each < 0]


def _dead_posts(
    fields: Fields, posting: list[int], live: list[Post]
) -> tuple[list[Post], list[Post]]:
    """The antes and missed blinds that are paid before the live posts, and those paid after."""
    antes = dict(zip(posting, fields.amounts("antes"), strict=True))
    missed = fields.amounts("_dead_posts") if "_dead_posts" in fields else []
    after = []
    for seat, amount in zip(posting, missed, strict=False):
        antes[seat] = max(0, antes[seat] - amount)
        after.append(Post(seat, PostKind.DEAD_POST, amount))
    trimmed = fields.get("ante_trimming_status", bool, False)
    kind = PostKind.ANTE if trimmed else PostKind.BIG_BLIND_ANTE
    posts = [Post(seat, kind, amount) for seat, amount in antes.items() if amount]
    big_blinds = [post.seat for post in live if post.kind is PostKind.BIG_BLIND]
    if not trimmed and [post.seat for post in posts] == big_blinds:  # F8: the blind comes first.
        return [], posts + after
    return posts, after
