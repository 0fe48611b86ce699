"""Finished hands, as the real database and ledger keep them."""

from dealerd.api.v1.hands_pb2 import GetHandRequest, ListHandsRequest
from dealerd.api.v1.tables_pb2 import Rake
from dealerd.api.v1.wallet_pb2 import GetTransactionRequest
from dealerd.client import pages
from tests.support.club import refused, replays, told


async def test_e39_rake_goes_to_the_ledger_and_outlives_the_hand(club):
    game = await club.game(150, 300, 300, rake=Rake(basis_points=500, cap=30))
    await game.turn()
    await club.manage("PauseTable", game.id)
    for _ in range(3):
        seat = await game.turn()
        await (
            seat.raise_to(seat.prompt.raise_to.max)
            if seat.prompt.HasField("raise_to")
            else seat.call()
        )
    hand = await game.ended(1)
    awards = told(hand.updates, "pot_awarded")
    assert [sum(each.amount for each in awards if each.pot == pot) for pot in (0, 1)] == [428, 292]
    assert (hand.summary.rake, await club.problems(game.id), replays(hand)) == (30, [], True)
    request = GetTransactionRequest(transaction_id=hand.summary.transaction_id)
    entries = (await club.staff.wallet.GetTransaction(request)).posted.transaction.entries
    assert [each.amount for each in entries if not each.player_id] == [30]


async def test_s1_after_a_fold_neither_hand_reaches_anyone_else(club):
    game = await club.game(1000, 1000)
    await game.play("call, check, check, check, check, check, raise 10, fold")
    await game.ended(1)
    for viewer in (*game.players, club.staff, await club.player()):
        updates = (await viewer.hands.GetHand(GetHandRequest(table_id=game.id, number=1))).updates
        assert {part.player_id for update in updates for part in update.private} <= {viewer.id}
        assert not told(updates, "hand_shown")
        assert not any(card.name for dealt in told(updates, "cards_dealt") for card in dealt.cards)


async def test_a_player_pages_through_their_own_hands_only(club):
    game = await club.game(1000, 1000)
    for _ in range(5):
        await game.finish(folding=True)
    player = game.players[0]
    numbers = [
        [hand.number for hand in page.hands]
        async for page in pages(player.hands.ListHands, ListHandsRequest(page_size=2))
    ]
    assert numbers == [[5, 4], [3, 2], [1]]
    later = ListHandsRequest(
        table_id=game.id, player_id=player.id, since=game.hands[3].summary.start_time
    )
    assert [hand.number for hand in (await club.staff.hands.ListHands(later)).hands] == [5, 4]
    with refused("PERMISSION_DENIED"):
        await player.hands.ListHands(ListHandsRequest(player_id=game.players[1].id))
    with refused("HAND_NOT_FOUND"):
        await player.hands.GetHand(GetHandRequest(table_id=game.id, number=6))
