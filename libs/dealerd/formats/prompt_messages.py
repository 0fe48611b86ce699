"""The engine's prompts as the contracts' messages."""

from typing import Final

from dealerd.api.v1 import prompts_pb2
from dealerd.poker.cards import card_name
from dealerd.poker.waits import Prompt, PromptKind

PROMPT_KINDS: Final = {
    PromptKind.BET: prompts_pb2.PROMPT_KIND_BET,
    PromptKind.BRING_IN: prompts_pb2.PROMPT_KIND_BET,
    PromptKind.DRAW: prompts_pb2.PROMPT_KIND_DRAW,
    PromptKind.DISCARD: prompts_pb2.PROMPT_KIND_DISCARD,
    PromptKind.PASS: prompts_pb2.PROMPT_KIND_PASS,
    PromptKind.EXPOSE: prompts_pb2.PROMPT_KIND_EXPOSE,
    PromptKind.TRADE_OFFER: prompts_pb2.PROMPT_KIND_OFFER_TRADE,
    PromptKind.TRADE_REPLY: prompts_pb2.PROMPT_KIND_ANSWER_TRADE,
    PromptKind.RUN_IT_TWICE: prompts_pb2.PROMPT_KIND_RUN_IT_TWICE,
    PromptKind.SHOW: prompts_pb2.PROMPT_KIND_SHOW,
}


def fill_choices(message: prompts_pb2.Prompt, prompt: Prompt) -> None:
    """All but the id and the deadline, which are the table's."""
    message.kind = PROMPT_KINDS[prompt.kind]
    message.can_fold = prompt.fold
    message.can_check = prompt.check
    message.call = prompt.call
    if (raise_to := prompt.raise_to) is not None:
        totals = message.raise_to
        totals.min = raise_to.smallest
        totals.max = raise_to.largest
        totals.opens = raise_to.opens
        if raise_to.fixed:
            totals.only[:] = sorted({raise_to.smallest, raise_to.largest})
    if prompt.kind is PromptKind.BET:
        return
    message.bring_in = prompt.bring_in
    message.can_accept = prompt.agree
    message.can_decline = prompt.decline
    message.can_muck = prompt.muck
    if (cards := prompt.cards) is not None:
        choice = message.cards
        choice.candidates[:] = map(card_name, cards.among)
        choice.min = cards.fewest
        choice.max = cards.most
        choice.keep_one_for_max[:] = map(card_name, cards.keep_one_of)
