"""The parts of a deal, to and from the contracts' messages."""

from dealerd.api.v1 import deal_pb2
from dealerd.fairness import Commitment, Opening, RevealedCut, StatedSeat, Statement

__all__ = [
    "commitment_from_proto",
    "commitment_to_proto",
    "cut_from_proto",
    "cut_to_proto",
    "opening_from_proto",
    "opening_to_proto",
    "statement_from_proto",
    "statement_to_proto",
]


def statement_to_proto(statement: Statement) -> deal_pb2.Statement:
    return deal_pb2.Statement(
        table_id=statement.table_id,
        hand_number=statement.hand_number,
        game_id=statement.game_id,
        deck_size=statement.deck_size,
        dealing=statement.dealing,
        button=statement.button,
        seats=[
            deal_pb2.StatedSeat(
                seat=seat.seat, player_id=seat.player_id, sealed_cut=seat.sealed_cut
            )
            for seat in statement.seats
        ],
    )


def statement_from_proto(message: deal_pb2.Statement) -> Statement:
    return Statement(
        message.table_id,
        message.hand_number,
        message.game_id,
        message.deck_size,
        message.dealing,
        message.button,
        tuple(StatedSeat(seat.seat, seat.player_id, seat.sealed_cut) for seat in message.seats),
    )


def commitment_to_proto(commitment: Commitment) -> deal_pb2.Commitment:
    return deal_pb2.Commitment(
        deck=commitment.deck,
        leaves=commitment.leaves,
        root=commitment.root,
        key_id=commitment.key_id,
        public_key=commitment.public_key,
        signature=commitment.signature,
    )


def commitment_from_proto(message: deal_pb2.Commitment) -> Commitment:
    return Commitment(
        message.deck,
        message.leaves,
        message.root,
        message.key_id,
        message.public_key,
        message.signature,
    )


def cut_to_proto(revealed: RevealedCut) -> deal_pb2.RevealedCut:
    return deal_pb2.RevealedCut(seat=revealed.seat, cut=revealed.cut)


def cut_from_proto(message: deal_pb2.RevealedCut) -> RevealedCut:
    return RevealedCut(message.seat, message.cut)


def opening_to_proto(opening: Opening) -> deal_pb2.Opening:
    return deal_pb2.Opening(deck=opening.deck, slot=opening.slot, salt=opening.salt)


def opening_from_proto(message: deal_pb2.Opening) -> Opening:
    return Opening(message.deck, message.slot, message.salt)
