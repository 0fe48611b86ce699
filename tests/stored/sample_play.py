"""Play that makes a room store most of what it can."""

import asyncio

from dealerd.api.v1 import table_service_pb2 as tables
from dealerd.api.v1 import tournament_service_pb2 as tournaments
from dealerd.api.v1 import wallet_pb2 as wallet
from dealerd.api.v1.prompts_pb2 import Action, AdvanceAction, CardNames
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, TABLE_STATUS_FROZEN, Preferences, Rake
from dealerd.client.bots import choose_action, enter_tournament, play_hands
from tests.support.club import refused
from tests.support.waiting import wait_until

# Each game with its options and its number of players.
_GAMES = (
    ("holdem", {"run_it_twice": "on", "straddle": "on", "big_blind_ante": "on"}, 3),
    ("omaha-hi-lo", {"button": "moving"}, 3),
    ("short-deck", {"trips_beat_straight": "on"}, 2),
    ("pineapple", {}, 2),
    ("seven-card-stud", {"fourth_street_big": "always"}, 8),
    ("honky-tonk", {}, 2),
    ("jacks-or-better", {}, 2),
    ("trees", {}, 3),
    ("anaconda", {}, 2),
    ("2-7-triple-draw", {}, 5),
)


def _stay(prompt, rng):
    """Folds nothing and takes all the cards that it may, so that the stub runs out."""
    if prompt.can_accept and not prompt.HasField("cards"):
        return Action(accept=True)
    if prompt.can_check or prompt.call:
        return Action(check=True) if prompt.can_check else Action(call=True)
    if prompt.HasField("cards") and not (prompt.cards.keep_one_for_max or prompt.can_decline):
        return Action(cards=CardNames(names=prompt.cards.candidates[: prompt.cards.max]))
    return choose_action(prompt, rng)


def _go_all_in(prompt, rng):
    if prompt.HasField("raise_to"):
        return Action(raise_to=prompt.raise_to.max)
    return _stay(prompt, rng)


async def play(club, database):
    await asyncio.gather(
        *(_play_game(club, *game) for game in _GAMES),
        _use_every_command(club),
        _refuse_a_cash_out(club, database),
        _play_tournament(club),
        _cancel_tournament(club),
        _reverse_withdrawal(club),
    )


async def _play_game(club, game, options, seats):
    rake = Rake(basis_points=500, cap=30)
    table_id = await club.table(game, options=options, seats=seats, rake=rake, paused=True)
    await play_hands(
        await club.players(seats),
        table_id,
        2,
        strategy=_go_all_in if "run_it_twice" in options else _stay,
        on_seated=lambda _: club.manage("ResumeTable", table_id),
    )


async def _use_every_command(club):
    timing = {
        "return_window_seconds": 60,
        "spectator_delay_seconds": 0.01,
        "time_bank_seconds": 0.1,
    }
    game = await club.game(300, 400, 500, seats=3, timing=timing)
    waiting = await club.player("Waiting")
    await waiting.tables.JoinWaitlist(tables.JoinWaitlistRequest(table_id=game.id))
    with refused("TABLE_FULL"):
        await waiting.sit(game.id, 100)
    acting = await game.turn()
    other = next(seat for seat in game.seats if seat is not acting)
    await other.act_in_advance(AdvanceAction(call=10))
    await other.act_in_advance(AdvanceAction())
    await other.show_cards()
    await other.add_chips(25)
    await other.set_preferences(Preferences(wait_for_big_blind=True, top_up_to=600))
    await club.manage("PauseTable", game.id)
    await game.play("raise 30")
    await game.finish(folding=True)
    await other.sit_out()
    await other.sit_in()
    await club.manage("ResumeTable", game.id)
    await game.turn()
    await club.manage("PauseTable", game.id)
    await club.manage("VoidHand", game.id, hand_number=2)

    config = (await club.snapshot(game.id)).table.config
    config.invitation_only = True
    config.timing.action_seconds = config.timing.cut_seconds = 0.05
    config.timing.disconnect_grace_seconds = 0
    await club.manage("InvitePlayer", game.id, player_id=waiting.id)
    await club.manage("UpdateTable", game.id, config=config)
    await club.manage("KickPlayer", game.id, player_id=game.players[0].id)
    await club.manage("ResumeTable", game.id)
    await wait_until(lambda: len(game.hands) > 2, "a hand in which all time out")
    await waiting.tables.LeaveWaitlist(tables.LeaveWaitlistRequest(table_id=game.id))
    await club.manage("CloseTable", game.id)
    await _reach(club, game.id, TABLE_STATUS_CLOSED)


async def _refuse_a_cash_out(club, database):
    """The table freezes, and pays under a new id once the money is back."""
    table_id = await club.table()
    player = await club.player()
    await player.sit(table_id, 500)
    move = "UPDATE wallet.accounts SET balance = balance + $2 WHERE table_id = $1"
    await database.execute(move, table_id, -1)
    await player.tables.Leave(tables.LeaveRequest(table_id=table_id))
    await _reach(club, table_id, TABLE_STATUS_FROZEN)
    await database.execute(move, table_id, 1)
    await club.manage("ResumeTable", table_id)
    await club.manage("CloseTable", table_id)
    await _reach(club, table_id, TABLE_STATUS_CLOSED)


async def _reach(club, table_id, status):
    async def reached():
        return (await club.snapshot(table_id)).table.status == status

    await wait_until(reached)


async def _create_tournament(club, name, **config):
    config = {"game_id": "holdem", "max_players": 4, "buy_in": 100, "fee": 10} | config
    request = tournaments.CreateTournamentRequest(tournament_id=name, config=config)
    await club.staff.tournaments.CreateTournament(request)


async def _play_tournament(club):
    await _create_tournament(
        club,
        "rebuys",
        table_seats=2,
        guarantee=5000,
        structure={"starting_stack": 500, "levels": [{"big_blind": 50, "seconds": 600}]},
        rebuy={"cost": 50, "fee": 5, "levels": 1, "limit": 1},
        payout_basis_points=[7000, 3000],
        timing={"action_seconds": 600},
    )
    players = await club.players(4)
    bots = [await enter_tournament(player, "rebuys", strategy=_go_all_in) for player in players]
    await asyncio.gather(*(bot.play() for bot in bots))
    async for _ in club.staff.standings("rebuys"):
        pass


async def _cancel_tournament(club):
    name = {"tournament_id": "cancelled"}
    add_on = {"cost": 20, "fee": 2, "chips": 700, "level": 1}
    await _create_tournament(club, "cancelled", add_on=add_on, timing={"action_seconds": 600})
    players = await club.players(3)
    for player in players:
        await player.tournaments.Register(tournaments.RegisterRequest(**name))
    with refused("INSUFFICIENT_FUNDS"):
        await (await club.player(funds=0)).tournaments.Register(tournaments.RegisterRequest(**name))
    await players[2].tournaments.Unregister(tournaments.UnregisterRequest(**name))
    staff = club.staff.tournaments
    await staff.StartTournament(tournaments.StartTournamentRequest(**name))
    await players[0].tournaments.AddOn(tournaments.AddOnRequest(**name))
    await staff.PauseTournament(tournaments.PauseTournamentRequest(**name))
    await staff.CancelTournament(tournaments.CancelTournamentRequest(**name, reason="rain"))
    async for _ in club.staff.standings("cancelled"):
        pass


async def _reverse_withdrawal(club):
    player = await club.player()
    request = wallet.WithdrawRequest(player_id=player.id, currency="PLAY", amount=7, reason="test")
    paid = await club.staff.wallet.Withdraw(request)
    await club.staff.wallet.ReverseTransaction(
        wallet.ReverseTransactionRequest(transaction_id=paid.transaction_id, reason="test")
    )
