"""The tournament service's settings."""

from dealerd.runtime.settings import BusSettings, DatabaseSettings, ServerSettings


class TournamentSettings(ServerSettings, DatabaseSettings, BusSettings):
    pass
