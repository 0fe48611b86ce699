"""Prompts in words, and what a person types in reply."""

from collections.abc import Callable

from dealerd.api.v1 import prompts_pb2 as prompts
from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.prompts_pb2 import Action, CardChoice, CardNames, Prompt
from dealerd.formats.story import printable
from dealerd.poker.cards import BadCards, card_name, parse_cards
from dealerd_services.cli.common.amounts import BadAmount, format_amount, parse_amount

_VERBS = {
    prompts.PROMPT_KIND_DRAW: "Throw away {} for new ones",
    prompts.PROMPT_KIND_DISCARD: "Discard {}",
    prompts.PROMPT_KIND_PASS: "Pass {} to the left",
    prompts.PROMPT_KIND_EXPOSE: "Turn up {}",
    prompts.PROMPT_KIND_OFFER_TRADE: "Offer {} for a trade",
    prompts.PROMPT_KIND_ANSWER_TRADE: "Take the trade by giving {}",
}
_CARD_VERBS = ("d", "draw", "discard", "pass", "expose", "offer", "give", "trade")
_PASSIVE = ("c", "call", "k", "check", "x")
_FOLDING = ("f", "fold")
_RAISING = ("r", "raise", "b", "bet")
_ALL_IN = ("a", "all", "allin", "all-in", "max", "pot")
_SHOWING = ("s", "show")
_MUCKING = ("m", "muck")
_YES = ("y", "yes")
_NO = ("n", "no", "none", "pat", "")


class BadReply(ValueError):
    """What was typed does not answer the prompt. The message says why."""


def describe_prompt(prompt: Prompt, currency: Currency) -> list[str]:
    if prompt.kind == prompts.PROMPT_KIND_BET:
        return ["   ".join(_bets(prompt, lambda amount: format_amount(amount, currency)))]
    if prompt.kind == prompts.PROMPT_KIND_SHOW:
        return ["[s]how   [m]uck, and give up the pot   [c] or Enter: show unless beaten"]
    if not prompt.HasField("cards"):
        return ["Run it twice?   [y]es   [n]o"]
    choice = prompt.cards
    count = str(choice.max) if choice.min == choice.max else f"{choice.min} to {choice.max}"
    what = _VERBS.get(prompt.kind, "Choose {}").format(f"{count} card{'s' * (choice.max != 1)}")
    if choice.keep_one_for_max:
        what += f" ({choice.max} only if you keep {' or '.join(choice.keep_one_for_max)} )"
    numbered = "  ".join(f"[{place}] {card}" for place, card in enumerate(choice.candidates, 1))
    none = "; Enter for none" if prompt.can_decline or not choice.min else ""
    return [printable(f"{what}. Type cards or their numbers{none}."), printable(numbered)]


def _bets(prompt: Prompt, chips: Callable[[int], str]) -> list[str]:
    options = ["[f]old"] if prompt.can_fold else []
    if prompt.can_check:
        options.append("[c]heck")
    if prompt.call:
        options.append(f"[c]all {chips(prompt.call)}")
    if prompt.bring_in:
        options.append(f"[c] bring it in for {chips(prompt.bring_in)}")
    if prompt.HasField("raise_to"):
        legal = prompt.raise_to
        totals = " or ".join(map(chips, legal.only or [legal.min]))
        ranged = not legal.only and legal.min < legal.max
        options.append(f"{'[b]et' if legal.opens else '[r]aise to'} {totals}")
        if ranged:
            options[-1] += f"..{chips(legal.max)}"
            options.append(f"[a] the most, {chips(legal.max)}")
    return options


def parse_reply(line: str, prompt: Prompt, currency: Currency) -> Action:
    """`c` answers every prompt in the most passive way that stays in the hand."""
    word, _, rest = line.strip().lower().partition(" ")
    if prompt.kind == prompts.PROMPT_KIND_BET:
        return _read_bet(word, rest.strip().removeprefix("to").strip(), prompt, currency)
    if prompt.kind == prompts.PROMPT_KIND_SHOW:
        return _read_showing(line.strip().lower())
    if prompt.can_accept and word in _YES:
        return Action(accept=True)
    if prompt.can_decline and word in _NO + _PASSIVE + _FOLDING and not rest:
        return Action(decline=True)
    if not prompt.HasField("cards"):
        raise BadReply("Type y or n.")
    choice = prompt.cards
    if word in _PASSIVE and not rest:
        names = list(choice.candidates[len(choice.candidates) - choice.min :])
    else:
        names = [] if word in _NO else _read_cards(rest if word in _CARD_VERBS else line, choice)
    if not choice.min <= len(names) <= choice.max:
        most = f" to {choice.max}" if choice.max > choice.min else ""
        raise BadReply(f"Choose {choice.min}{most} of your cards, not {len(names)}.")
    return Action(cards=CardNames(names=names))


def _read_showing(word: str) -> Action:
    """Only the word itself mucks, so an `f` that was meant for a bet gives no pot away."""
    if word in _SHOWING + _YES:
        return Action(accept=True)
    if word in _MUCKING:
        return Action(muck=True)
    if word in _PASSIVE + _NO:
        return Action(decline=True)
    raise BadReply("Type s to show, m to muck, or c to show unless you are beaten.")


def _read_bet(word: str, rest: str, prompt: Prompt, currency: Currency) -> Action:
    if word in _FOLDING:
        if not prompt.can_fold:
            raise BadReply("You cannot fold now.")
        return Action(fold=True)
    if prompt.can_check and word in (*_PASSIVE, ""):
        return Action(check=True)
    if word in ("k", "check", "x", "") and not prompt.bring_in:
        raise BadReply(f"It costs {format_amount(prompt.call, currency)} to stay in.")
    if word in _PASSIVE:
        return Action(bring_in=True) if prompt.bring_in else Action(call=True)
    if word[:1] in ("r", "b") and word[1:2].isdigit():
        word, rest = word[0], word[1:]
    elif word[:1].isdigit():
        word, rest = "r", f"{word} {rest}".strip()
    if word not in _RAISING + _ALL_IN:
        raise BadReply("That is none of your choices. Type ? for help.")
    if not prompt.HasField("raise_to"):
        raise BadReply("You cannot bet or raise now.")
    if word in _ALL_IN or rest in _ALL_IN:
        return Action(raise_to=prompt.raise_to.max)
    try:
        return Action(raise_to=parse_amount(rest, currency) if rest else prompt.raise_to.min)
    except BadAmount as error:
        raise BadReply(printable(str(error))) from None


def _read_cards(text: str, choice: CardChoice) -> list[str]:
    digits = text.replace(",", "").replace(" ", "")
    if digits.isascii() and digits.isdigit():
        places = [int(digit) for digit in digits]
        if len(set(places)) < len(places) or not 1 <= min(places) <= max(places) <= len(
            choice.candidates
        ):
            raise BadReply(f"Give different numbers from 1 to {len(choice.candidates)}.")
        return [choice.candidates[place - 1] for place in places]
    try:
        names = [card_name(card) for card in parse_cards(text)]
    except BadCards as error:
        raise BadReply(printable(f"{error}.")) from None
    for name in names:
        if name not in choice.candidates:
            raise BadReply(f"You cannot choose {name}.")
    return names
