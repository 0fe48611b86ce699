"""Why the rules turn something down. A refusal changes nothing (G5), and never names a card."""


class RuleRefusal(Exception):
    """The rules do not allow this. The message says what they would allow."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(rule, message)
        self.rule = rule
        """The number of the rule in the rule book, such as `B6`."""
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} (rule {self.rule})"


class BadConfiguration(RuleRefusal):
    """A game, limit, stake, option, seat count or setup that cannot be played."""


class OutOfTurn(RuleRefusal):
    """The hand is not waiting for this seat, or for this kind of input."""


class IllegalAction(RuleRefusal):
    """The seat is prompted, but this action is not among those offered."""


class WrongAmount(RuleRefusal):
    """A bet or raise is allowed, but not to this amount."""


class WrongCards(RuleRefusal):
    """Too many cards, too few, or cards that are not there to be taken."""
