"""The web service's settings."""

from typing import Self

from pydantic import Field, model_validator

from dealerd.runtime.settings import PeerSettings, SigningKey


class WebSettings(PeerSettings):
    cors_origins: str = ""
    """A comma list of the origins whose pages may call the API, or `*`."""
    max_user_message_bytes: int = Field(default=256 * 1024, ge=1024)
    max_connections: int = Field(default=10_000, ge=10)
    guest_sign_in: bool = False
    guest_signing_key: SigningKey | None = None

    @model_validator(mode="after")
    def _check_guests(self) -> Self:
        if self.guest_sign_in and self.guest_signing_key is None:
            raise ValueError("DEALERD_GUEST_SIGN_IN is for `dealerd up --demo`, which has the key")
        return self
