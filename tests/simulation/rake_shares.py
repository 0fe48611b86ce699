"""Rule K4, worked out from the bets in the journal, where the table works from the stacks."""

from collections import Counter
from fractions import Fraction

from dealerd.poker import events
from dealerd_services.table.play import facts


def check_rake_shares(journal):
    put_in, players, counts = Counter(), {}, Counter()
    for fact in (fact for _, entry in sorted(journal.items()) for fact in entry.facts):
        if type(fact) is facts.HandBegan:
            put_in.clear()
            players = {each.seat: each.player_id for each in fact.statement.seats}
        elif type(fact) is facts.Played:
            for event in fact.events:
                if type(event) in (events.Posted, events.Acted):
                    put_in[players[event.seat]] += event.amount
                elif type(event) is events.UncalledReturned:
                    put_in[players[event.seat]] -= event.amount
        elif type(fact) is facts.IntentOpened and fact.intent.rake_shares:
            shares, rake = Counter(fact.intent.rake_shares), fact.intent.rake
            assert shares.total() == rake
            for player_id in shares | put_in:
                due = Fraction(rake * put_in[player_id], put_in.total())
                assert abs(shares[player_id] - due) < 1, "rake is not shared by what was put in"
            counts.update(attributed=1)
    return counts
