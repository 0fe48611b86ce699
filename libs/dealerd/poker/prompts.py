"""What can be read from a prompt alone: its default, its wording, and whether cards fit it."""

from collections import Counter

from dealerd.poker.actions import Action, BringIn, Check, ChooseCards, Decline, Fold
from dealerd.poker.cards import Cards
from dealerd.poker.refusals import IllegalAction, WrongAmount, WrongCards
from dealerd.poker.waits import CardChoice, Prompt, RaiseRange


def default_action(prompt: Prompt) -> Action:
    """What an absent player does (G6)."""
    if prompt.check:
        return Check()
    if prompt.bring_in:
        return BringIn()
    if prompt.decline:
        return Decline()
    if prompt.cards is not None:
        return ChooseCards(prompt.cards.among[::-1][: prompt.cards.fewest])
    return Fold()


def not_offered(prompt: Prompt, rule: str) -> IllegalAction:
    """The refusal of an action that the prompt lacks. It lists those that the prompt has."""
    offers = []
    amounts = {}
    if prompt.fold:
        offers.append("fold")
    if prompt.check:
        offers.append("check")
    if prompt.call:
        offers.append("call {call}")
        amounts["call"] = prompt.call
    if prompt.bring_in:
        offers.append("bring in for {bring_in}")
        amounts["bring_in"] = prompt.bring_in
    if prompt.raise_to:
        offers.append(_raise_format(prompt.raise_to))
        amounts.update(smallest=prompt.raise_to.smallest, largest=prompt.raise_to.largest)
    if prompt.cards:
        offers.append(f"choose {_how_many(prompt.cards)} of their cards")
    if prompt.agree:
        offers.append("agree")
    if prompt.decline:
        offers.append("decline")
    if prompt.muck:
        offers.append("muck")
    choices = " or ".join(filter(None, [", ".join(offers[:-1]), offers[-1]]))
    return IllegalAction(rule, f"seat {prompt.seat} may only {choices}", **amounts)


def wrong_amount(seat: int, legal: RaiseRange, rule: str) -> WrongAmount:
    """The refusal of a bet or raise to an amount that the prompt does not offer."""
    message = f"seat {seat} may {_raise_format(legal)}"
    return WrongAmount(rule, message, smallest=legal.smallest, largest=legal.largest)


def _raise_format(legal: RaiseRange) -> str:
    verb = "bet" if legal.opens else "raise to"
    if legal.smallest == legal.largest:
        return f"{verb} exactly {{smallest}}"
    if legal.fixed:
        return f"{verb} either {{smallest}} or {{largest}}"
    return f"{verb} between {{smallest}} and {{largest}}"


def chosen_cards(prompt: Prompt, action: Action, rule: str) -> Cards:
    """The cards of an action, if the prompt allows that choice."""
    choice = prompt.cards
    if choice is None or not isinstance(action, ChooseCards):
        raise not_offered(prompt, rule)
    cards = tuple(action.cards)
    if not choice.fewest <= len(cards) <= choice.most:
        raise WrongCards(
            rule, f"seat {prompt.seat} must choose {_how_many(choice)} cards, not {len(cards)}"
        )
    kept = Counter(choice.among)
    kept.subtract(cards)
    if min(kept.values()) < 0:
        raise WrongCards(
            rule, f"seat {prompt.seat} must choose among their own face-down cards, each once"
        )
    must_keep = choice.keep_one_of if len(cards) == choice.most else ()
    if must_keep and not any(kept[card] for card in must_keep):
        raise WrongCards(
            "D4",
            f"seat {prompt.seat} may discard {choice.most} only by keeping a card that allows it",
        )
    return cards


def _how_many(choice: CardChoice) -> str:
    if choice.fewest == choice.most:
        return f"exactly {choice.most}"
    return f"{choice.fewest} to {choice.most}"
