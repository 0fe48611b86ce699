"""Cheats in the statement, the decks and the cuts."""

from unittest.mock import patch

from dealerd.fairness import seal_cut, verify
from dealerd.formats.proofs import build_proof
from tests.house import dealers
from tests.house.cheats.plays import cheat, played
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import greedy


class OtherShill(MemoryTable):
    """The same deck, with another seal for p2."""

    def seal(self, player):
        sealed = super().seal(player)
        if player == "p2":
            cut = self._cuts.pop(sealed)[::-1]
            sealed = seal_cut(self.id, player, cut)
            self._cuts[sealed] = cut
        return sealed


def switched(first, table, *, by_snapshot):
    """The first script until p1 has revealed, and then the other table's hand."""
    table.turn()
    snapshot, after = table.snapshot("p1"), table.views[-1].sequence
    table.finish()
    second = script_of(table)
    start = first.place_of("hand_started")
    rest = [snapshot, *second.steps[second.steps.index(table.updates("p1", after - 1)[0]) + 1 :]]
    first.steps[start + 1 :] = rest if by_snapshot else second.steps[start:]
    return first if by_snapshot else first.renumbered()


@cheat("caught", "started again")
def signs_a_new_statement_over_the_same_root():
    first = played()
    [honest] = first.told("hand_started")
    with OtherShill() as table:
        assert table.start().commitment.root == honest.commitment.root
        assert table.start().statement != honest.statement
        return switched(first, table, by_snapshot=True)


@cheat("caught", "started again")
def starts_again_with_another_deck():
    with MemoryTable(services=dealers.OtherDecks) as table:
        return switched(played(), table, by_snapshot=False)


@cheat("caught", "started again")
def swaps_the_deck_by_a_snapshot():
    with MemoryTable(services=dealers.OtherDecks) as table:
        return switched(played(), table, by_snapshot=True)


def misnamed():
    with MemoryTable(players=0) as table:
        table.sit("p1 ", 1000)
        table.sit("p2", 1000)
        table.finish()
        script = script_of(table, "p1 ")
    script.player_id = "p1"
    for part in (part for update in script.updates for part in update.private):
        part.player_id = "p1"
    return script


@cheat("caught", "not as the dealer signed")
def names_the_player_with_a_space():
    return misnamed()


@cheat("caught", "does not sit there")
def names_the_player_with_a_space_only_in_the_hand():
    script = misnamed()
    del script.steps[script.place_of("hand_ended")].events[-2:]
    for seat in script.told("seat_changed"):
        seat.player_id = seat.player_id.strip()
    return script


def with_aimed_decks(game, players, play):
    with MemoryTable(game, players=players, services=dealers.AimsFurtherDecks) as table:
        table.turn()
        table.services.cuts = table.loaded.hand.cuts
        while not table.has_ended(1):
            play(table)
        assert table.told("reshuffled")
        return script_of(table)


@cheat("caught", "redeal is not from the deck that was pledged")
def aims_a_redeal():
    return with_aimed_decks("jacks-or-better", 2, MemoryTable.finish)


@cheat("unchecked", "redeal was not fixed")
def aims_a_redeal_and_gives_no_pledge_for_it():
    script = aims_a_redeal()
    for reshuffled in script.told("reshuffled"):
        reshuffled.ClearField("pledge")
    return script.signed_again()


@cheat("unchecked", "reshuffled cards")
def aims_a_reshuffle():
    return with_aimed_decks("badugi", 6, lambda table: table.play_randomly(greedy))


@cheat("caught", "is not the one that deck 0 lists")
def deals_two_players_the_same_card():
    """p1 sees each card once, so only the second list can tell."""

    for seed in range(100):
        with (
            patch("dealerd.poker.dealing._check_supply"),
            MemoryTable(players=6, seed=seed, services=dealers.DealsEachCardTwice) as table,
        ):
            table.finish(folding=True)
            script, dealt = script_of(table), table.services.dealt
        own = dealt[[each.seat for each in script.told("cards_dealt")].index(1) :: 6]
        # The list has room for one slot of a card, and names the later.
        unlisted = any(card == mine and slot > at for card, slot, _ in dealt for mine, at, _ in own)
        if unlisted and own[0][0] != own[1][0]:
            break
    [secret] = [s for update in script.updates for part in update.private for s in part.secrets]
    for card, (_, slot, salt) in zip(secret.cards, own, strict=True):
        card.opening.slot, card.opening.salt = slot, salt
    verify(build_proof(script.updates, "p1"))
    return script


@cheat("unchecked", "what the deck was made of")
def poses_as_an_older_room():
    return played(services=dealers.PledgesNothing)


@cheat("unchecked", "no cut of yours")
def ignores_the_first_seal():
    class Forgetful(MemoryTable):
        def seal(self, player):
            sealed = super().seal(player)
            return b"" if player == "p1" else sealed

    return played(table=Forgetful)


def without_the_cut_of(player):
    class Deaf(MemoryTable):
        def post(self, command, reply=lambda _: None):
            if command.caller != player:
                super().post(command, reply)

    return played(table=Deaf)


@cheat("unchecked", "your cut was late or left out")
def ignores_the_players_cut():
    return without_the_cut_of("p1")


@cheat("unchecked", "cut of seat 2 was late or withheld")
def has_a_shill_withhold():
    return without_the_cut_of("p2")
