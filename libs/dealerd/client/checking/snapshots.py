"""A snapshot's figures are what a player is shown, so they must follow from its updates."""

from dealerd.api.v1.events_pb2 import ACTION_KIND_FOLD
from dealerd.api.v1.updates_pb2 import PrivateUpdate, TableSnapshot
from dealerd.client.checking.seen_hand import SeenHand


def follows_from_updates(snapshot: TableSnapshot, hand: SeenHand) -> bool:
    shown = {seat.seat: (seat.stack, seat.wager, seat.folded) for seat in snapshot.hand.seats}
    own = [part for part in snapshot.private if part.player_id == hand.player_id]
    return shown == _seats(hand) and all(_was_told(part, hand) for part in own)


def _seats(hand: SeenHand) -> dict[int, tuple[int, int, bool]]:
    stacks = {player.seat: player.starting_stack for player in hand.started.players}
    wagers: dict[int, int] = {}
    folded = set()
    for event in (event for update in hand.updates for event in update.events):
        match event.WhichOneof("kind"):
            case "posted" | "acted" as kind:
                paid = getattr(event, kind)
                stacks[paid.seat] = paid.stack
                wagers[paid.seat] = paid.wager
                if event.acted.kind == ACTION_KIND_FOLD:
                    folded.add(paid.seat)
            case "bet_returned":
                stacks[event.bet_returned.seat] = event.bet_returned.stack
            case "round_ended":
                wagers.clear()
    return {seat: (stack, wagers.get(seat, 0), seat in folded) for seat, stack in stacks.items()}


def _was_told(shown: PrivateUpdate, hand: SeenHand) -> bool:
    told = PrivateUpdate()
    for part in (part for update in hand.updates for part in hand.own_parts(update)):
        if part.HasField("holding"):
            told.holding.CopyFrom(part.holding)
        if part.HasField("prompt"):
            told.prompt.CopyFrom(part.prompt)
    if shown.holding != told.holding:
        return False
    # A clock may have been restarted since.
    told.prompt.deadline.CopyFrom(shown.prompt.deadline)
    return not shown.HasField("prompt") or shown.prompt == told.prompt
