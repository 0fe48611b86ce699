"""A room's keys: one file for each setting, in one folder."""

import os
import secrets
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from dealerd.runtime.errors import CannotStart
from dealerd.runtime.keys import new_secret
from dealerd.runtime.tokens import new_signing_key, public_key_of

SIGNING_KEY = "token_signing_key"
PUBLIC_KEY = "token_public_key"
SESSION_KEY = "session_signing_key"
# From each signing key to the file that has its public key, and those of the keys before it.
KEY_PAIRS = {SIGNING_KEY: PUBLIC_KEY, SESSION_KEY: "session_public_key"}
KEYRINGS = {"deck_keys": ("dealer",), "journal_keys": ("table",)}
PEER_SECRETS = {
    f"{caller}_{callee}_secret": (caller, callee)
    for caller, callee in (
        ("table", "dealer"),
        ("table", "evaluator"),
        ("table", "wallet"),
        ("table", "player"),
        ("tournament", "table"),
        ("tournament", "wallet"),
        ("web", "table"),
    )
}
# Which services are given each key. The one that can sign for an admin goes to none of them.
HOLDERS: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(
        KEY_PAIRS.values(), ("table", "dealer", "evaluator", "wallet", "tournament", "player")
    ),
    SESSION_KEY: ("player",),
    **KEYRINGS,
    **PEER_SECRETS,
}


def new_keyring_entry() -> str:
    return f"{time.strftime('%Y%m%d', time.gmtime())}-{secrets.token_hex(3)}:{new_secret()}"


def write_privately(path: Path, content: str | bytes) -> None:
    """Whole or not at all, and readable by its owner alone."""
    draft = path.with_name(f".{path.name}.new")
    # One that was left there may be readable by others, or be a link.
    draft.unlink(missing_ok=True)
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class KeyFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __getitem__(self, name: str) -> str:
        try:
            return (self.folder / name).read_text().strip()
        except FileNotFoundError:
            advice = "`dealerd up` or `dealerd keys generate` makes it"
            if self._is_kept_elsewhere(name):
                public = KEY_PAIRS[name]
                advice = f"put it back, or delete {public} too and run `dealerd keys generate`"
            raise CannotStart(f"{self.folder} has no {name}: {advice}") from None

    def __setitem__(self, name: str, value: str) -> None:
        write_privately(self.folder / name, value.strip())

    def generate(self) -> list[str]:
        """Make the keys that are missing, and name them. None is ever replaced."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        makers: dict[str, Callable[[], str]] = {
            **dict.fromkeys(KEY_PAIRS, new_signing_key),
            **{public: partial(self._public_key, name) for name, public in KEY_PAIRS.items()},
            **dict.fromkeys(KEYRINGS, new_keyring_entry),
            **dict.fromkeys(PEER_SECRETS, new_secret),
        }
        missing = [
            name
            for name in makers
            if not (self.folder / name).exists() and not self._is_kept_elsewhere(name)
        ]
        for name in missing:
            self[name] = makers[name]()
        return missing

    def _public_key(self, name: str) -> str:
        return public_key_of(self[name])

    def _is_kept_elsewhere(self, name: str) -> bool:
        """A new signing key would not match the public key, so its tokens would be refused."""
        return name in KEY_PAIRS and (self.folder / KEY_PAIRS[name]).exists()

    def password(self, whose: str) -> str:
        """For the local room's own servers, made on first use."""
        name = f"{whose}_password"
        if not (self.folder / name).exists():
            self[name] = secrets.token_hex(24)
        return self[name]

    def environment(self, service: str) -> dict[str, str]:
        return {
            f"DEALERD_{name.upper()}_FILE": str(self.folder / name)
            for name, holders in HOLDERS.items()
            if service in holders
        }
