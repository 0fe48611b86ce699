"""The web service, as a table knows it: who came through it, and when it was down."""

from tests.simulation.clock import clock


class Web:
    def __init__(self, players):
        self.players = players
        self.outages = []
        """Each as its start and its end."""

    def fail(self, start, seconds):
        self.outages.append((start, start + seconds))

    def cut_off_since(self, time, player_id):
        if player_id not in self.players:
            return False
        return any(start <= clock() and time <= end for start, end in self.outages)
