"""`dealerd verify`: check proofs of the deal, offline."""

import base64
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from dealerd.fairness import BadProof, Proof, Verified, verify
from dealerd.formats.proof_files import MAX_PROOF_BYTES, proof_from_json
from dealerd.poker.cards import card_name, format_cards

_KEY_BYTES = 32

app = typer.Typer()


@app.command("verify")
def verify_proofs(
    proofs: Annotated[
        list[Path],
        typer.Argument(metavar="PROOF...", help="Proof files, folders of them, or - for stdin."),
    ],
    key: Annotated[
        list[str] | None,
        typer.Option(help="Accept only this dealer public key, in hex or base64. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Check proofs of the deal offline: signature, root, cuts, openings and positions.

    Says what each proof shows. Exits with 1, naming what failed, unless all of them hold.
    """
    keys = {_parse_key(text) for text in key} if key else None
    results = []
    for path in _files(proofs):
        try:
            proof = proof_from_json(_read(path))
            verified = verify(proof, keys)
        except BadProof as error:
            result = {"verified": False, "check": error.check, "detail": error.detail}
            lines = [f"FAILED  {path}: {error}"]
        else:
            result = _facts(proof, verified)
            lines = [f"OK      {path}", *(f"  {line}" for line in _findings(proof, verified))]
        results.append({"file": str(path), **result})
        if not as_json:
            print("\n".join(map(_printable, lines)))

    failed = sum(not result["verified"] for result in results)
    if as_json:
        print(json.dumps({"verified": len(results) - failed, "failed": failed, "proofs": results}))
    elif len(results) > 1:
        print(f"{len(results) - failed} verified, {failed} failed")
    if failed:
        raise typer.Exit(1)


def _parse_key(text: str) -> bytes:
    try:
        key = bytes.fromhex(text) if len(text) == 2 * _KEY_BYTES else base64.b64decode(text)
    except ValueError:
        key = b""
    if len(key) != _KEY_BYTES:
        raise typer.BadParameter("a key is 32 bytes, in hex or base64", param_hint="--key")
    return key


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        # A folder without proofs is yielded itself, to fail rather than to pass for nothing.
        yield from sorted(path.glob("*.json")) or [path]


def _read(path: Path) -> bytes:
    if str(path) == "-":
        return sys.stdin.buffer.read(MAX_PROOF_BYTES + 1)
    try:
        with path.open("rb") as file:
            return file.read(MAX_PROOF_BYTES + 1)
    except IsADirectoryError:
        raise BadProof("format", "this folder holds no .json file") from None
    except OSError as error:
        raise BadProof("format", f"the file cannot be read ({error.strerror})") from None


def _facts(proof: Proof, verified: Verified) -> dict[str, Any]:
    return {
        "verified": True,
        "table_id": proof.statement.table_id,
        "hand_number": proof.statement.hand_number,
        "game_id": proof.statement.game_id,
        "seat": proof.seat,
        "key_id": verified.key_id,
        "public_key": verified.public_key.hex(),
        "pinned": verified.pinned,
        "decks": verified.decks,
        "cut_seats": verified.cut_seats,
        "withheld_seats": verified.withheld_seats,
        "cards": [
            {"card": card_name(proven.card), "deck": proven.deck, "position": proven.position}
            for proven in verified.cards
        ],
    }


def _findings(proof: Proof, verified: Verified) -> Iterator[str]:
    statement = proof.statement
    viewer = f"seat {proof.seat}" if proof.seat else "a spectator"
    hand = f"Hand {statement.hand_number} of {statement.game_id} at {statement.table_id}"
    yield f"{hand}, as {viewer} saw it."

    decks = "the deck" if verified.decks == 1 else f"all {verified.decks} decks"
    trust = "pinned" if verified.pinned else "not pinned: pass the room's key as --key"
    yield f"Key {verified.public_key.hex()} signed {decks} ({trust})."

    if verified.cut_seats:
        yield f"Cut by {_seats(verified.cut_seats)}, as sealed before the shuffle."
    else:
        yield "Nobody cut, so this does not show that the house could not aim a card."
    if verified.withheld_seats:
        yield f"The sealed cut of {_seats(verified.withheld_seats)} was not revealed."

    if verified.cards:
        cards = format_cards(proven.card for proven in verified.cards)
        yield f"These cards were committed, and came from where the rules require: {cards}"
    else:
        yield "No card was seen."


def _seats(seats: tuple[int, ...]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}"


def _printable(line: str) -> str:
    """A proof's ids are a stranger's text, and must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
