import asyncpg
import pytest

from tests.support.standby import postgres_pair


async def run(url, statement):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()


@pytest.mark.long
async def test_a_failover_loses_what_was_held_back_and_nothing_else():
    kept = "SELECT array_agg(word ORDER BY word) FROM words"
    async with postgres_pair(synchronous=True) as pair:
        await run(pair.url(), "CREATE TABLE words AS SELECT 'a' AS word")
        await pair.fail_over()
        await pair.add_standby()

        await pair.hold_back()
        await run(pair.url(), "INSERT INTO words VALUES ('b')")
        await pair.resume()

        await pair.hold_back()
        await run(pair.url(), "INSERT INTO words VALUES ('c')")
        assert await run(pair.standby.url(), kept) == ["a", "b"]
        await pair.fail_over()
        assert await run(pair.url(), kept) == ["a", "b"]
