// A snapshot's figures are what a player is shown, so they must follow from its updates.

import { isSame } from "../messages/reader.js";
import { eventsIn } from "../messages/updates.js";

/** @import * as api from "dealerd/api" */
/** @import { SeenHand } from "./seen-hand.js" */

/**
 * @param {api.TableSnapshot} snapshot
 * @param {SeenHand} hand
 */
export function followsFromUpdates(snapshot, hand) {
  const shown = (snapshot.hand?.seats ?? []).map(describe);
  const due = seatsAfter(hand).map(describe);
  const own = snapshot.private ?? [];
  return isSame(shown.sort(), due.sort()) && own.every((part) => wasTold(part, hand));
}

/** @param {api.HandSeat} seat */
function describe({ seat, stack, wager, folded }) {
  return JSON.stringify({ seat, stack, wager, folded });
}

/** @param {SeenHand} hand */
function seatsAfter({ started: { players = [] }, updates }) {
  /** @type {api.HandSeat[]} */
  const seats = players.map(({ seat, startingStack }) => ({ seat, stack: startingStack }));
  for (const { posted, acted, betReturned, roundEnded } of eventsIn(updates)) {
    const paid = posted ?? acted;
    for (const seat of seats) {
      if (paid && paid.seat === seat.seat) {
        seat.stack = paid.stack;
        seat.wager = paid.wager;
        if (paid.kind === "ACTION_KIND_FOLD") {
          seat.folded = true;
        }
      } else if (betReturned && betReturned.seat === seat.seat) {
        seat.stack = betReturned.stack;
      } else if (roundEnded) {
        delete seat.wager;
      }
    }
  }
  return seats;
}

/**
 * @param {api.PrivateUpdate} shown
 * @param {SeenHand} hand
 */
function wasTold(shown, hand) {
  const parts = hand.updates.flatMap((update) => update.private ?? []);
  const holding = parts.findLast((part) => part.holding)?.holding;
  const prompt = parts.findLast((part) => part.prompt)?.prompt;
  // A clock may have been restarted since.
  const timeless = [shown.prompt, prompt].map((each) => ({ ...each, deadline: undefined }));
  const samePrompt = !shown.prompt || isSame(timeless[0], timeless[1]);
  return isSame(shown.holding?.names, holding?.names) && samePrompt;
}
