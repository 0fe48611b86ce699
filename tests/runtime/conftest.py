import pytest

from dealerd.runtime.serving import running
from dealerd.runtime.settings import ServerSettings
from tests.runtime.lobby import Lobby, Visitor


@pytest.fixture
def lobby():
    return Lobby()


@pytest.fixture
def lobby_server(keys, lobby):
    """`async with lobby_server(**settings) as server`, named as the dealer."""

    def lobby_server(also=None, **settings):
        async def wire(server, _settings):
            lobby.add_to(server)
            if also:
                await also(server)

        own = {name: keys[name] for name in ("token_public_key", "table_dealer_secret")}
        return running(
            "dealer", ServerSettings(**{"listen": "127.0.0.1:0", **own, **settings}), wire
        )

    return lobby_server


@pytest.fixture
def open_lobby(lobby_server, cleanup, channel_to):
    """Starts one for the rest of the test, and gives a function from a token to a visitor."""

    async def open_lobby(also=None, **settings):
        server = await cleanup.enter_async_context(lobby_server(also, **settings))
        channel = channel_to(server.address)
        return lambda token=None: Visitor(channel, token)

    return open_lobby
