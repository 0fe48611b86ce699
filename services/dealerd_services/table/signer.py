"""The keys that sign receipts. They are derived from the journal's, so they need no secret."""

from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from dealerd.runtime.keys import Keyring

_PURPOSE: Final = "receipt signing"


class ReceiptSigner:
    """It has a key for each of the keyring's, since a hand may outlast a rotation."""

    def __init__(self, keyring: Keyring) -> None:
        keys = [
            Ed25519PrivateKey.from_private_bytes(keyring.derive(_PURPOSE, key_id))
            for key_id in keyring.ids
        ]
        self._keys = {key.public_key().public_bytes_raw(): key for key in keys}
        self.public_key = next(iter(self._keys))
        """The current one."""

    def sign(self, public_key: bytes, message: bytes) -> bytes:
        return self._keys[public_key].sign(message)
