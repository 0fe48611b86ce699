"""A table's logic, with no I/O of its own.

All that happens is a `Step`. In it, `commands/` judges what somebody asks, and `advance` does what
needs nobody: deals, timeouts, settlement, cash-outs. Both decide, and record what they have decided
as `facts`. `apply/` makes a fact change the state, and `views/` says what each viewer learns of it.
"""
