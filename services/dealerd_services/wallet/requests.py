"""The rule of `dealerd.runtime.repeats`, for the requests that post no transaction."""

import hashlib
from collections.abc import Awaitable, Callable

from dealerd.runtime import repeats
from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import Refused

Act = Callable[[Connection], Awaitable[bytes]]

# Starts a stored refusal. No protobuf message starts so: a replica of 0.1.0, which stored none,
# fails on it and does not take it for a success.
_REFUSAL = b"\0"


async def once(pool: Pool, caller: str, request_id: str, content: bytes, act: Act) -> bytes:
    """Acts and stores the answer in one database transaction, or gives the first answer."""
    # Replicas of 0.1.0 compare the whole hash, where `repeats.digest_of` keeps half.
    request = repeats.Request(caller, request_id, hashlib.sha256(content).digest())
    async with pool.acquire() as connection, connection.transaction():
        answer = await _first_answer(connection, request)
        if answer is None:
            answer = await _act_or_refuse(connection, act)
            await connection.execute(
                "UPDATE requests SET answer = $3 WHERE caller = $1 AND request_id = $2",
                caller,
                request_id,
                answer,
            )
    if answer.startswith(_REFUSAL):
        raise repeats.decode_refusal(answer.removeprefix(_REFUSAL))
    return answer


async def _first_answer(connection: Connection, request: repeats.Request) -> bytes | None:
    """Claims the id if it is new. A simultaneous copy waits here until the first has committed."""
    first = await connection.fetchrow(
        """
        INSERT INTO requests VALUES ($1, $2, $3, NULL)
        ON CONFLICT (caller, request_id) DO UPDATE SET content = requests.content
        RETURNING content, answer
        """,
        request.caller,
        request.request_id,
        request.digest,
    )
    assert first is not None
    repeats.check_repeat(request, first["content"])
    answer: bytes | None = first["answer"]
    return answer


async def _act_or_refuse(connection: Connection, act: Act) -> bytes:
    try:
        # A savepoint, so that a refusal leaves nothing behind but itself.
        async with connection.transaction():
            return await act(connection)
    except Refused as refused:
        if not repeats.is_final(refused):
            raise
        return _REFUSAL + repeats.encode_refusal(refused)
