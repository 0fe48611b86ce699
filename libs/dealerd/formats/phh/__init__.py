"""Poker Hand History files: read, replay under the rules, and write. See `docs/phh.md`."""

from dealerd.formats.phh.errors import BadHistory
from dealerd.formats.phh.files import MAX_FILE_BYTES, Section, read_sections
from dealerd.formats.phh.replaying import Replayed, replay_hand
from dealerd.formats.phh.writing import write_hand

__all__ = [
    "MAX_FILE_BYTES",
    "BadHistory",
    "Replayed",
    "Section",
    "read_sections",
    "replay_hand",
    "write_hand",
]
