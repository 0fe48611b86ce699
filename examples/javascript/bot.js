// A bot for any game, on the JavaScript package. The same code runs in a page.
//   npm install PATH/TO/libs/js && node bot.js WEB_URL TOKEN TABLE BUY_IN HANDS

import { Client, Table } from "dealerd";

/** @import { Action, Prompt } from "dealerd/api" */

const [baseUrl, token, tableId, buyIn, hands] = process.argv.slice(2);
const client = new Client({ baseUrl, token });
const table = new Table(client, { tableId });
const left = new AbortController();
/** @type {Promise<import("dealerd").Verdict>[]} */
const verdicts = [];

/**
 * @param {Prompt} prompt
 * @returns {Action}
 */
function decide({ canDecline, cards, bringIn, canCheck }) {
  if (canDecline) {
    return { decline: true };
  }
  if (cards) {
    return { cards: { names: cards.candidates?.slice(0, cards.min ?? 0) } };
  }
  if (bringIn) {
    return { bringIn: true };
  }
  return canCheck ? { check: true } : { call: true };
}

await table.sit(buyIn);
await table.watch({
  signal: left.signal,
  onPrompt: (prompt) => table.act(decide(prompt), prompt),
  async onHand({ summary, verdict }) {
    if (!summary.players?.some((player) => player.playerId === client.playerId)) {
      return;
    }
    verdicts.push(verdict);
    if (verdicts.length === Number(hands)) {
      await client.command("TableService/Leave", { tableId, afterHand: true });
    }
  },
  onChange() {
    if (!table.seat) {
      left.abort();
    }
  },
});

const verified = (await Promise.all(verdicts)).filter(({ status }) => status === "verified");
console.log(`${verified.length} of ${verdicts.length} deals verified`);
