"""An outside issuer's keys, fetched from its JWKS URL."""

import asyncio
import http.client
import json
import math
import time
import urllib.request

import jwt
import structlog

from dealerd.runtime.errors import Unavailable

log = structlog.get_logger()

_FRESH_SECONDS = 300
# Anybody can present an unknown key id, so that must not turn into a flood on the issuer.
_RETRY_SECONDS = 5
_FETCH_SECONDS = 5
_LARGEST_BYTES = 1024 * 1024


class IssuerKeys:
    """Keeps the last good set, so that known keys outlast an outage of the issuer."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = -math.inf
        self._tried_at = -math.inf
        self._fetch: asyncio.Task[None] | None = None

    async def find(self, key_id: object) -> list[jwt.PyJWK]:
        if not self._matching(key_id):
            await asyncio.shield(self._refresh())
        elif time.monotonic() - self._fetched_at > _FRESH_SECONDS:
            self._refresh()
        if not self._keys:
            raise Unavailable("the issuer's keys cannot be fetched at the moment: try again")
        return self._matching(key_id)

    def _matching(self, key_id: object) -> list[jwt.PyJWK]:
        return [key for key in self._keys if key_id is None or key.key_id == key_id]

    def _refresh(self) -> asyncio.Task[None]:
        due = time.monotonic() - self._tried_at > _RETRY_SECONDS
        if self._fetch is None or (self._fetch.done() and due):
            self._tried_at = time.monotonic()
            self._fetch = asyncio.create_task(self._replace_keys())
        return self._fetch

    async def _replace_keys(self) -> None:
        try:
            self._keys = await asyncio.to_thread(self._download)
            self._fetched_at = time.monotonic()
        except (OSError, ValueError, http.client.HTTPException, jwt.PyJWTError) as error:
            log.warning("cannot fetch the issuer's keys", error=str(error))

    def _download(self) -> list[jwt.PyJWK]:
        request = urllib.request.Request(self._url, headers={"User-Agent": "dealerd"})
        with urllib.request.urlopen(request, timeout=_FETCH_SECONDS) as response:
            if self._url.startswith("https:") and not response.url.startswith("https:"):
                raise ValueError("the URL redirects to plain text")
            document = json.loads(response.read(_LARGEST_BYTES))
        if not isinstance(document, dict):
            raise ValueError("the answer is not a JWK set")
        keys = jwt.PyJWKSet.from_dict(document).keys
        return [key for key in keys if key.public_key_use in (None, "sig")]
