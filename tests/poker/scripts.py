"""Hands played by script, on a stacked deck. Seats are 1 to N, and N has the button."""

from dealerd.poker import (
    Hand,
    Limit,
    Rake,
    Seated,
    Stakes,
    actions,
    configure,
    next_lineup,
    parse_cards,
    rank_hands,
    set_up_hand,
)
from dealerd.poker.waits import TO_BOARD, ActionsWanted, CardsWanted, RanksWanted

NL, PL, FL = Limit.NO_LIMIT, Limit.POT_LIMIT, Limit.FIXED_LIMIT
DEEP = 10_000
_PLAIN = {
    "fold": actions.Fold(),
    "check": actions.Check(),
    "call": actions.Call(),
    "bring-in": actions.BringIn(),
    "agree": actions.Agree(),
    "decline": actions.Decline(),
    "muck": actions.Muck(),
}


def rules_of(game="holdem", limit=None, stakes=None, rake=None, tournament=False, **options):
    stakes = Stakes(**(stakes or {"big_blind": 10}))
    options = {name: str(value) for name, value in options.items()}
    rake = rake or Rake()
    return configure(game, limit, stakes, options, seats=2, rake=rake, tournament=tournament).games[
        0
    ]


class Scripted:
    """`cards` are each seat's in the order dealt. Cards that are not named come from the rest."""

    def __init__(
        self,
        rules,
        stacks,
        script="",
        *,
        cards=(),
        board="",
        button=None,
        lineup=None,
        **willing,
    ):
        stacks = dict(enumerate([DEEP] * stacks if isinstance(stacks, int) else stacks, 1))
        lineup = lineup or next_lineup(
            rules, None, [Seated(seat) for seat in stacks], (button or 0) - 1
        )
        self.hand = Hand(set_up_hand(rules, lineup, stacks, **willing))
        self._stacked = {seat: list(parse_cards(text)) for seat, text in enumerate(cards, 1)}
        self._stacked[TO_BOARD] = list(parse_cards(board))
        named = {card for some in self._stacked.values() for card in some}
        self._rest = [card for card in rules.deck if card not in named]
        self.events = self.hand.start()
        self._supply()
        self.play(script)

    @property
    def prompt(self):
        return self.hand.waiting.prompts[0]

    @property
    def range(self):
        legal = self.prompt.raise_to
        return legal and (legal.smallest, legal.largest)

    @property
    def pots(self):
        return [pot.amount for pot in self.hand.pots]

    @property
    def stacks(self):
        return [self.hand.players[seat].stack for seat in sorted(self.hand.players)]

    def of_kind(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def play(self, script):
        """Such as "raise 30, fold, cards As Kd, first 2"; the last picks a hand's oldest cards."""
        for verb, _, rest in (step.strip().partition(" ") for step in script.split(",") if step):
            if verb in ("bet", "raise"):
                action = actions.RaiseTo(int(rest))
            elif verb == "cards":
                action = actions.ChooseCards(parse_cards(rest))
            elif verb == "first":
                action = actions.ChooseCards(self.prompt.cards.among[: int(rest)])
            else:
                action = _PLAIN[verb]
            self._act(action)
        return self

    def passively(self, until=lambda: False):
        while not self.hand.over and not until():
            prompt = self.prompt
            self._act(actions.Call() if prompt.call else self.hand.default_action(prompt.seat))
        return self

    def _act(self, action):
        self.events += self.hand.act(self.prompt.seat, action)
        self._supply()

    def _supply(self):
        hand = self.hand
        while not hand.over and not isinstance(waiting := hand.waiting, ActionsWanted):
            if isinstance(waiting, CardsWanted):
                sources = [self._stacked.get(taker) for taker in waiting.destinations]
                self.events += hand.supply_cards([(each or self._rest).pop(0) for each in sources])
            elif isinstance(waiting, RanksWanted):
                self.events += hand.supply_ranks(rank_hands(waiting))
            else:
                self._rest = list(waiting.cards)
                self.events += hand.supply_reshuffle()
