"""What a player has sent to one table and has learnt there. It outlasts any one watch."""

from collections import deque
from typing import Final, NamedTuple

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.api.v1.prompts_pb2 import Action
from dealerd.client.checking.cuts import Cuts
from dealerd.fairness.receipts import Receipt

NOTED_REQUESTS: Final = (
    api.ActRequest,
    api.ActInAdvanceRequest,
    api.SitRequest,
    api.SitInRequest,
    api.SitOutRequest,
    api.LeaveRequest,
)
_ACTIONS_KEPT: Final = 256
_TIMEOUTS_TO_SIT_OUT: Final = 2


class SentAction(NamedTuple):
    hand_number: int
    """The room chooses the ids of prompts, so those alone would let it play an old answer again."""
    prompt_id: int
    action: Action


class SentAdvance(NamedTuple):
    hand_number: int
    request: api.ActInAdvanceRequest


class OwnStack(NamedTuple):
    """What a hand left the player with."""

    hand_number: int
    chips: int


class TableMemory:
    def __init__(self, table_id: str, player_id: str) -> None:
        self.table_id = table_id
        self.player_id = player_id
        self.cuts = Cuts(table_id, player_id)
        self.actions: deque[SentAction] = deque(maxlen=_ACTIONS_KEPT)
        self.advance_actions: deque[SentAdvance] = deque(maxlen=_ACTIONS_KEPT)
        self.head: Receipt | None = None
        """The latest receipt seen."""
        self.stack: OwnStack | None = None
        self.last_played: HandStarted | None = None
        """The start of the last hand that was checked and not voided, since the player sat."""
        self.bomb_pot_button = 0
        """Of the last bomb pot up to that hand, or 0 if that is not known."""
        self._hand_number = 0
        self._timeouts = self._timed_out_id = 0
        self._excused = False
        self._excused_in_hand = False

    @property
    def is_away(self) -> bool:
        """Whether the player has given the table cause to decide for them in this hand (G6)."""
        return self._excused_in_hand or self._timeouts >= _TIMEOUTS_TO_SIT_OUT

    def last_forgotten_prompt(self, hand_number: int) -> int:
        """The last prompt of that hand to which an answer may have been forgotten, or 0."""
        if len(self.actions) == _ACTIONS_KEPT and self.actions[0].hand_number == hand_number:
            return self.actions[0].prompt_id
        return 0

    def note_sent(self, request: object) -> None:
        match request:
            case api.ActRequest():
                self.actions.append(
                    SentAction(self._hand_number, request.prompt_id, request.action)
                )
                if request.prompt_id != self._timed_out_id:
                    self.note_answer()
                    self._excused_in_hand &= self._excused
            case api.ActInAdvanceRequest():
                self.advance_actions.append(SentAdvance(self._hand_number, request))
            case api.SitOutRequest():
                self._excused = True
            case api.LeaveRequest(after_hand=False):
                self._excused = self._excused_in_hand = True
            case api.SitInRequest() | api.SitRequest():
                self._excused_in_hand = self.is_away
                self._excused = False
                self._timeouts = 0
        if isinstance(request, api.SitRequest):
            self.stack = self.last_played = None

    def note_start(self, started: HandStarted) -> None:
        self._hand_number = started.number
        self._excused_in_hand = self._excused

    def note_answer(self) -> None:
        self._timeouts = 0

    def note_timeout(self, prompt_id: int, *, counts: bool = True) -> None:
        self._timeouts += counts
        self._timed_out_id = prompt_id
