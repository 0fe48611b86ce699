"""The dealer's settings. None of them has any effect on a shuffle."""

from dealerd.runtime.settings import KeyringSetting, ServerSettings


class DealerSettings(ServerSettings):
    deck_keys: KeyringSetting
