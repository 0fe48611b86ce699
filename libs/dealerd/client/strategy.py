"""How the bots decide: at random, from the prompt alone, so in every game."""

from random import Random

from dealerd.api.v1 import prompts_pb2 as prompts
from dealerd.api.v1.prompts_pb2 import Action, CardChoice, CardNames, Prompt, RaiseRange

_FOLDING = 0.22
_RAISING = 0.2
_SHOVING = 0.08
_DECLINING = 0.4
_MUCKING = 0.2


def choose_action(prompt: Prompt, rng: Random) -> Action:
    """A legal answer. It calls loosely and sometimes bets the most, so that side pots come up."""
    if prompt.kind == prompts.PROMPT_KIND_BET:
        return _bet(prompt, rng)
    if prompt.can_muck and rng.random() < _MUCKING:
        return Action(muck=True)
    has_cards = prompt.HasField("cards")
    if prompt.can_decline and (rng.random() < _DECLINING or not (has_cards or prompt.can_accept)):
        return Action(decline=True)
    if has_cards:
        return Action(cards=CardNames(names=_cards(prompt.cards, rng)))
    return Action(accept=True)


def _bet(prompt: Prompt, rng: Random) -> Action:
    roll = rng.random()
    if roll < _RAISING and prompt.HasField("raise_to"):
        return Action(raise_to=_total(prompt.raise_to, rng))
    if prompt.bring_in:
        return Action(bring_in=True)
    if prompt.can_check:
        return Action(check=True)
    if prompt.call and (roll < 1 - _FOLDING or not prompt.can_fold):
        return Action(call=True)
    return Action(fold=True)


def _total(legal: RaiseRange, rng: Random) -> int:
    if legal.only:
        return rng.choice(legal.only)
    if rng.random() < _SHOVING:
        return legal.max
    return rng.randint(legal.min, min(legal.max, 2 * legal.min))


def _cards(choice: CardChoice, rng: Random) -> list[str]:
    candidates = list(choice.candidates)
    count = rng.randint(choice.min, choice.max)
    if count == choice.max and choice.keep_one_for_max:
        candidates.remove(rng.choice(choice.keep_one_for_max))
    return rng.sample(candidates, count)
