// Signatures, roots, cuts and leaves, by "Bytes" in docs/fairness.md. It shares no code with the room.

import { concat, fromBase64 } from "./api.js";

export class BadDeal extends Error {}

export function demand(condition, failure) {
  if (!condition) throw new BadDeal(failure);
}

/** Browsers offer their cryptography only over HTTPS and on localhost. */
export const canVerify = () => Boolean(crypto.subtle);

const utf8 = (value) => new TextEncoder().encode(value);
const label = (name) => utf8(`dealerd/v1/${name}\0`);
const u32 = (number = 0) => Uint8Array.of(number >>> 24, number >>> 16, number >>> 8, number);
const u64 = (number = 0) => concat(u32(Number(BigInt(number) >> 32n)), u32(Number(BigInt(number) & 0xffffffffn)));
const sized = (bytes) => concat(u32(bytes.length), bytes);
const text = (value) => sized(utf8(value));
const sha256 = async (...parts) => new Uint8Array(await crypto.subtle.digest("SHA-256", concat(...parts)));
export const same = (one, other) => one.length === other.length && one.every((byte, index) => byte === other[index]);

export const sealCut = (tableId, playerId, cut) => sha256(label("sealed-cut"), text(tableId), text(playerId), cut);

function hashStatement({ tableId, handNumber, gameId, deckSize, dealing, button, seats }) {
  const stated = seats.flatMap((seat) => [u32(seat.seat), text(seat.playerId), sized(fromBase64(seat.sealedCut))]);
  return sha256(label("statement"), text(tableId), u64(handNumber), text(gameId), u32(deckSize), text(dealing), u32(button), u32(seats.length), ...stated);
}

/** Checks every deck of a hand, and gives each one's leaves and its slots from the top down. */
export async function checkDecks(statement, commitments, cuts, keys) {
  const hash = await hashStatement(statement);
  for (const [index, { seat, cut }] of cuts.entries()) {
    const stated = statement.seats.find((each) => each.seat === seat);
    const sealed = stated && (await sealCut(statement.tableId, stated.playerId, fromBase64(cut)));
    const inOrder = seat > (cuts[index - 1]?.seat ?? 0) && fromBase64(cut).length === 32;
    demand(sealed && inOrder && same(sealed, fromBase64(stated.sealedCut)), `the cut of seat ${seat} is not the one that it sealed`);
  }
  const decks = [];
  let previousRoot = new Uint8Array(32);
  for (const [number, commitment] of commitments.entries()) {
    const [leaves, root] = [fromBase64(commitment.leaves), fromBase64(commitment.root)];
    const whole = (commitment.deck ?? 0) === number && leaves.length % 32 === 0 && leaves.length <= 32 * statement.deckSize;
    demand(whole && same(await sha256(label("root"), leaves), root), `the leaves of deck ${number} do not hash to its root`);
    demand(keys.includes(commitment.publicKey) && commitment.publicKey === commitments[0].publicKey, "the deck is not signed with the dealer's key");
    const key = await crypto.subtle.importKey("raw", fromBase64(commitment.publicKey), "Ed25519", false, ["verify"]);
    const signed = concat(label("commitment"), hash, text(commitment.keyId), u32(number), previousRoot, root);
    demand(await crypto.subtle.verify("Ed25519", key, fromBase64(commitment.signature), signed), `the dealer did not sign deck ${number}`);
    const cutKey = await sha256(label("cut-key"), hash, u32(number), root, ...cuts.flatMap(({ seat, cut }) => [u32(seat), fromBase64(cut)]));
    decks.push({ leaves, order: await cutOrder(cutKey, leaves.length / 32) });
    previousRoot = root;
  }
  return decks;
}

async function cutOrder(cutKey, size) {
  const order = Array.from({ length: size }, (_, slot) => slot);
  const stream = [];
  for (let top = 0, block = 0; top < size - 1; ) {
    if (!stream.length) stream.push(...(await sha256(label("cut-stream"), cutKey, u32(block++))));
    const [byte, choices] = [stream.shift(), size - top];
    if (byte >= 256 - (256 % choices)) continue;
    const pick = top + (byte % choices);
    [order[top], order[pick]] = [order[pick], order[top]];
    top++;
  }
  return order;
}

/** Checks a card against its leaf, and gives the place where the cut put it, as "deck/position". */
export async function placeOf(decks, name, { deck = 0, slot = 0, salt }) {
  const leaf = await sha256(label("leaf"), u32(deck), u32(slot), utf8(name), fromBase64(salt));
  const committed = decks[deck]?.leaves.subarray(32 * slot, 32 * slot + 32) ?? [];
  const wellFormed = /^[2-9TJQKA][cdhs]$/.test(name) && fromBase64(salt).length === 16;
  demand(wellFormed && same(leaf, committed), `${name} is not the card that the dealer committed to`);
  return `${deck}/${decks[deck].order.indexOf(slot)}`;
}
