"""Wires the dealer."""

from dealerd.api.v1.dealer_pb2_grpc import add_DealerServiceServicer_to_server
from dealerd.runtime.keys import Keyring
from dealerd.runtime.serving import Server, serve
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.dealer.handlers import DealerHandlers
from dealerd_services.dealer.settings import DealerSettings


async def wire(server: Server, settings: DealerSettings) -> None:
    dealer = Dealer(Keyring(settings.deck_keys.get_secret_value()))
    server.add(add_DealerServiceServicer_to_server, DealerHandlers(dealer))


def main() -> None:
    serve("dealer", DealerSettings, wire)
