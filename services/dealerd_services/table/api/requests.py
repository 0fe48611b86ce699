"""From players' requests to a table's commands. Whatever is malformed stops here."""

from typing import Final

from msgspec import UNSET
from msgspec.structs import replace

from dealerd.api.v1 import prompts_pb2, tables_pb2
from dealerd.api.v1 import table_service_pb2 as api
from dealerd.fairness import CUT_BYTES
from dealerd.formats.game_messages import LIMITS
from dealerd.poker import MixGame, actions
from dealerd.poker.cards import FULL_DECK, BadCards, parse_card
from dealerd.runtime.amounts import check_money
from dealerd.runtime.checks import check_batch, check_request_id, check_text
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.table import formats
from dealerd_services.table.play import commands
from dealerd_services.table.play.config import MOST_CHIPS
from dealerd_services.table.play.facts import PreAction
from dealerd_services.table.play.state import Preferences
from dealerd_services.table.refusals import WrongCards

_PLAIN_ACTIONS: Final[dict[str | None, actions.Action]] = {
    "fold": actions.Fold(),
    "check": actions.Check(),
    "call": actions.Call(),
    "bring_in": actions.BringIn(),
    "accept": actions.Agree(),
    "decline": actions.Decline(),
    "muck": actions.Muck(),
}
_LONGEST_CARD_NAME: Final = 8


def act_from(request: api.ActRequest, caller: str, cards_from: float = 0) -> commands.Act:
    request_id = check_request_id(request.request_id)
    action = _action_from(request.action)
    return commands.Act(caller, request_id, request.prompt_id, action, cards_from or UNSET)


def _action_from(action: prompts_pb2.Action) -> actions.Action:
    choice = action.WhichOneof("choice")
    if choice == "raise_to":
        return actions.RaiseTo(action.raise_to)
    if choice == "cards":
        names = action.cards.names
        check_batch(names, "cards", largest=len(FULL_DECK))
        try:
            return actions.ChooseCards(tuple([parse_card(n[:_LONGEST_CARD_NAME]) for n in names]))
        except BadCards:
            raise WrongCards("name each card by its rank and suit, such as As or Td") from None
    if choice is None or not getattr(action, choice):
        raise InvalidArgument(
            "action must set raise_to or cards, or one of fold, check, call, bring_in, accept,"
            " decline and muck to true",
            field="action",
        )
    return _PLAIN_ACTIONS[choice]


def cut_from(request: api.CutRequest, caller: str) -> commands.Cut:
    return commands.Cut(
        caller,
        request.hand_number,
        check_cut(request.cut, "cut"),
        check_cut(request.next_sealed_cut, "next_sealed_cut"),
    )


def check_cut(value: bytes, field: str) -> bytes:
    if len(value) not in (0, CUT_BYTES):
        raise InvalidArgument(f"{field} must be {CUT_BYTES} bytes, or empty", field=field)
    return value


def preferences_from(message: tables_pb2.Preferences, format: int = formats.NEWEST) -> Preferences:
    preferences = Preferences(
        message.wait_for_big_blind,
        message.straddle,
        message.always_show,
        check_money(message.top_up_to, "top_up_to", may_be_zero=True, largest=MOST_CHIPS),
        message.button_straddle,
        check_money(
            message.restraddle_up_to, "restraddle_up_to", may_be_zero=True, largest=MOST_CHIPS
        ),
    )
    if format < formats.MORE_STRADDLES:  # No table offers them yet.
        return replace(preferences, button_straddle=False, restraddle_up_to=0)
    return preferences


def chosen_game_from(request: api.ChooseGameRequest) -> MixGame | None:
    if request.limit not in LIMITS:
        raise InvalidArgument("limit must be no-limit, pot-limit or fixed-limit", field="limit")
    game_id = check_text(request.game_id, "game_id", longest=63, required=False)
    return MixGame(game_id, LIMITS[request.limit]) if game_id else None


def pre_action_from(message: prompts_pb2.AdvanceAction) -> PreAction | None:
    if message.HasField("call"):
        return PreAction(check_money(message.call, "call", may_be_zero=True))
    return PreAction(None) if message.check_or_fold else None
