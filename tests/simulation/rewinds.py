"""What must be true of all that was ever stored, the lost commits included."""

from collections import Counter, defaultdict

from dealerd_services.table.play import facts


def whole_history(room, table_id):
    """Every entry by its sequence number, which is the order in which clients were told."""
    stored = [*room.standby.lost_entries[table_id], *room.database.tables[table_id].entries.items()]
    history = {n: room.sealer.open_entry(table_id, n, blob) for n, blob in sorted(stored)}
    assert len(history) == len(stored), "a sequence number was used twice"
    assert facts.prompt_id_for(max(history), 10) < 2**53
    return history


def is_voided_by_rewind(entry):
    return {facts.GenerationBegan, facts.HandClosed} <= set(map(type, entry.facts))


def check_nothing_comes_twice(history):
    """Gives how many hands a rewind has voided."""
    decks, receipts, cuts, voids = [], [], [], 0
    seals, sits = Counter(), Counter()
    for entry in history.values():
        kinds = defaultdict(list)
        for fact in entry.facts:
            kinds[type(fact)].append(fact)
        decks += [began.statement.hand_number for began in kinds[facts.HandBegan]]
        receipts += [signed.receipt.hand_number for signed in kinds[facts.ReceiptSigned]]
        cuts += [each.cut for deck in kinds[facts.DeckCut] for each in deck.cuts]
        for began in kinds[facts.HandBegan]:
            seals.update(seat.sealed_cut for seat in began.statement.seats if seat.sealed_cut)
        if any(opened.intent.request for opened in kinds[facts.IntentOpened]):
            sits.update(filed.sealed_cut for filed in kinds[facts.CutFiled])
        voids += is_voided_by_rewind(entry)
    assert len(set(decks)) == len(decks), "a hand number has two decks"
    assert len(set(receipts)) == len(receipts), "a hand number has two receipts"
    assert len(set(cuts)) == len(cuts), "a cut served two decks"
    # A `Sit` that was lost and is sent again brings its seal again. No table can know of that.
    assert all(n <= max(1, sits[seal]) for seal, n in seals.items()), "a seal outlived a rewind"
    return voids


def check_no_hand_goes_on(journal):
    in_hand = False
    for entry in journal.values():
        for fact in entry.facts:
            in_hand = isinstance(fact, facts.HandBegan) or in_hand
            in_hand = in_hand and not isinstance(fact, facts.HandClosed)
            assert not (in_hand and isinstance(fact, facts.GenerationBegan)), "a seen hand goes on"


def check_transaction_ids(room):
    booked = [transaction for transaction, _ in room.ledger.answers.values()]
    meant = {}
    for transaction in (*room.standby.lost_transactions, *booked):
        assert meant.setdefault(transaction.id, transaction) == transaction, (
            "an id has two meanings"
        )
