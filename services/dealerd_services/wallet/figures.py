"""Amounts in an audit's problems, with their currency's decimals."""

from dealerd.runtime.amounts import Units
from dealerd.runtime.database import Connection, Pool


def figure_sql(amount: str, currency: str) -> str:
    """`Units.figure` as an SQL expression, of two others."""
    return f"""coalesce((
        SELECT (({amount}) || 'e-' || known.decimal_places)::numeric || ' ' || known.code
        FROM wallet.currencies known WHERE known.code = {currency} AND known.decimal_places > 0
    ), ({amount})::text)"""


async def units_by_code(database: Pool | Connection) -> dict[str, Units]:
    rows = await database.fetch("SELECT code, decimal_places FROM wallet.currencies")
    return {code: Units(code, decimal_places) for code, decimal_places in rows}
