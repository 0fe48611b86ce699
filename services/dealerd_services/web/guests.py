"""Play-money sign-in for anybody, which only `dealerd up --demo` turns on."""

import secrets
from typing import Any, Final

import grpc

from dealerd.api.v1.wallet_pb2 import DepositRequest
from dealerd.api.v1.wallet_pb2_grpc import WalletServiceStub
from dealerd.runtime.auth import LONGEST_NAME
from dealerd.runtime.checks import check_text
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.limits import RateLimiter
from dealerd.runtime.tokens import Role, mint_token

_BANKROLL: Final = 100_000
_SIGN_INS_A_SECOND: Final = 2


class Guests:
    def __init__(self, channel: grpc.aio.Channel, signing_key: str) -> None:
        self._wallet: Any = WalletServiceStub(channel)
        self._signing_key = signing_key
        self._rate = RateLimiter(_SIGN_INS_A_SECOND, burst=20)

    async def sign_in(self, name: str) -> str:
        """A token for a new player, who has been given play money."""
        name = check_text(name.strip(), "name", longest=LONGEST_NAME)
        self._rate.charge("")
        player_id = f"guest-{secrets.token_hex(6)}"
        deposit = DepositRequest(
            request_id=f"bankroll/{player_id}",
            player_id=player_id,
            currency="PLAY",
            amount=_BANKROLL,
            reason="play money for a guest",
        )
        house = mint_token(self._signing_key, "house", [Role.ADMIN], seconds=60)
        try:
            await self._wallet.Deposit(
                deposit, metadata=[("authorization", f"Bearer {house}")], timeout=10
            )
        except grpc.aio.AioRpcError:
            raise Unavailable("the wallet did not answer: try again in a moment") from None
        return mint_token(self._signing_key, player_id, [Role.PLAYER], name=name)
