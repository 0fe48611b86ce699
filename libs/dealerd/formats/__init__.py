"""Hands and proofs as files, text and messages. docs/integrating.md lists what is public.

Import each module by its name. None is loaded here, since a command seldom needs more than one.
"""

__all__ = [
    "deal_messages",
    "game_messages",
    "phh",
    "proof_files",
    "proofs",
    "receipt_files",
    "story",
]
