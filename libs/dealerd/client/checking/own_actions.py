"""Holds what a hand says that the viewer did to what they sent."""

from collections.abc import Iterator, Sequence

from dealerd.api.v1 import prompts_pb2
from dealerd.api.v1.table_service_pb2 import ActInAdvanceRequest
from dealerd.client.checking.memory import TableMemory
from dealerd.client.checking.replay import OwnTurn
from dealerd.client.checking.seen_hand import SeenHand
from dealerd.fairness import BadProof
from dealerd.poker import actions
from dealerd.poker.cards import UNKNOWN, card_name
from dealerd.poker.waits import PromptKind

_CHOICES = {
    actions.Fold: "fold",
    actions.Check: "check",
    actions.Call: "call",
    actions.BringIn: "bring_in",
    actions.Agree: "accept",
    actions.Decline: "decline",
    actions.Muck: "muck",
}


def doubts_about(turns: Sequence[OwnTurn], hand: SeenHand, memory: TableMemory) -> Iterator[str]:
    """Raises `BadProof` if an action that was sent came back as another."""
    number, first = hand.started.number, hand.updates[0].sequence
    answers = [each for each in memory.actions if each.hand_number == number]
    advances = [each.request for each in memory.advance_actions if each.hand_number == number]
    advances = [each for each in advances if hand.in_order and each.seen_sequence >= first]
    forgotten = memory.last_forgotten_prompt(number)
    for turn in turns:
        sent = [each.action for each in answers if each.prompt_id == turn.prompt_id]
        chosen = [each for each in advances if each.seen_sequence < turn.sequence]
        if turn.prompt.kind is PromptKind.BET:
            advances = advances[len(chosen) :]
        if turn.prompt_id and any(_is_same(each, turn.action) for each in sent):
            continue
        if turn.prompt.kind is PromptKind.SHOW:  # S6
            if not (turn.is_default or turn.answered):
                raise BadProof("play", "the room mucked your hand unasked, and it was not beaten")
            if turn.is_default and any(not (each.accept or each.muck) for each in sent):
                continue
        in_advance = chosen and _was_chosen(chosen[-1], turn)
        if in_advance and not sent:
            continue
        if 0 < turn.prompt_id <= forgotten:
            yield "the hand had more actions of yours than this client remembers"
            continue
        if turn.answered and sent and not in_advance:
            raise BadProof("play", "the room played another action than the one you sent")
        if sent:
            yield "the table decided for you, though you had sent an action"
        elif turn.answered:
            yield "one of your actions was not sent from here"
        elif turn.timed_out and turn.prompt_id not in hand.waited_out:
            yield "you were timed out, and this client did not see your clock run"
        elif not turn.timed_out and not (turn.is_default and hand.was_away_at(turn.sequence)):
            yield "the table decided for you without asking"


def _is_same(sent: prompts_pb2.Action, action: actions.Action) -> bool:
    choice = sent.WhichOneof("choice")
    if isinstance(action, actions.RaiseTo):
        return choice == "raise_to" and sent.raise_to == action.raise_to
    if not isinstance(action, actions.ChooseCards):
        return choice == _CHOICES[type(action)]
    if choice != "cards" or len(sent.cards.names) != len(action.cards):
        return False
    named = {name.lower() for name in sent.cards.names}
    return UNKNOWN in action.cards or named == {card_name(card).lower() for card in action.cards}


def _was_chosen(request: ActInAdvanceRequest, turn: OwnTurn) -> bool:
    if turn.prompt.kind is not PromptKind.BET or request.seen_sequence < turn.round_sequence:
        return False
    if request.action.HasField("call"):
        stays = isinstance(turn.action, actions.Call | actions.Check)
        return stays and request.action.call == turn.prompt.call
    return request.action.check_or_fold and turn.is_default
