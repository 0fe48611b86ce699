// A bot for any game, built from the protos alone.
//   npm install && npm run generate && npm start -- ADDRESS TOKEN TABLE BUY_IN HANDS

import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import type { ActionSchema, Prompt } from "./gen/dealerd/api/v1/prompts_pb.js";
import { TableService } from "./gen/dealerd/api/v1/table_service_pb.js";

const [address, token, tableId, buyIn, hands] = process.argv.slice(2);
const tables = createClient(TableService, createGrpcTransport({ baseUrl: `http://${address}` }));
const signed = { headers: { authorization: `Bearer ${token}` } };

function decide(prompt: Prompt): MessageInitShape<typeof ActionSchema> {
  const { cards } = prompt;
  if (prompt.canDecline) return { choice: { case: "decline", value: true } };
  if (cards) return { choice: { case: "cards", value: { names: cards.candidates.slice(0, cards.min) } } };
  if (prompt.bringIn) return { choice: { case: "bringIn", value: true } };
  if (prompt.canCheck) return { choice: { case: "check", value: true } };
  return { choice: { case: prompt.call <= 10n ? "call" : "fold", value: true } };
}

/** Repeats work through an outage. A command keeps its request id, so it takes effect once. */
async function patiently<T>(work: (requestId: string) => Promise<T>): Promise<T> {
  const requestId = randomUUID();
  for (let tries = 1; ; tries++) {
    try {
      return await work(requestId);
    } catch (error) {
      const passing = [Code.Unavailable, Code.ResourceExhausted].includes(ConnectError.from(error).code);
      if (!passing || tries === 30) throw error;
      await setTimeout(500);
    }
  }
}

const { seat, sequence } = await patiently((requestId) => tables.sit({ tableId, requestId, buyIn: BigInt(buyIn) }, signed));
let afterSequence = sequence; // A hand may be over before the watch starts.
let played = 0;

await patiently(async () => {
  for await (const { messages } of tables.watch({ tableId, afterSequence }, signed)) {
    for (const { kind } of messages) {
      if (kind.case !== "update" && kind.case !== "snapshot") continue;
      afterSequence = kind.value.sequence;
      for (const { kind: event } of kind.case === "update" ? kind.value.events : []) {
        if (event.case === "playerLeft" && event.value.seat === seat) {
          return console.log(`${played} hands played; left with ${event.value.chips} chips`);
        }
        const ours = event.case === "handEnded" && event.value.summary?.players.some((each) => each.seat === seat);
        if (ours && ++played === Number(hands)) await patiently((requestId) => tables.leave({ tableId, requestId }, signed));
      }
      const prompt = kind.value.private[0]?.prompt;
      if (prompt && played < Number(hands)) {
        await patiently((requestId) => tables.act({ tableId, requestId, promptId: prompt.id, action: decide(prompt) }, signed));
      }
    }
  }
});
process.exit();
