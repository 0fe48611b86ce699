"""The wallet's settings."""

from pydantic import Field

from dealerd.runtime.settings import BusSettings, DatabaseSettings, ServerSettings


class WalletSettings(ServerSettings, DatabaseSettings, BusSettings):
    ledger_check_seconds: float = Field(default=10, gt=0)
    ledger_check_rows: int = Field(default=2000, ge=1)
    cooling_off_hours: int = Field(default=168, ge=24, le=8784)
