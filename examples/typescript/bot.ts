// A bot for any game, built from the protos alone.
//   npm install && npm run generate && npm start -- ADDRESS TOKEN TABLE BUY_IN HANDS

import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import type { HandEnded } from "./gen/dealerd/api/v1/events_pb.js";
import type { ActionSchema, Prompt } from "./gen/dealerd/api/v1/prompts_pb.js";
import { TableService } from "./gen/dealerd/api/v1/table_service_pb.js";

const RETRYABLE_CODES = [Code.Unavailable, Code.ResourceExhausted];

const [address, token, tableId, buyIn, hands] = process.argv.slice(2);
const tables = createClient(TableService, createGrpcTransport({ baseUrl: `http://${address}` }));
const signed = { headers: { authorization: `Bearer ${token}` } };

function decide(prompt: Prompt): MessageInitShape<typeof ActionSchema>["choice"] {
  if (prompt.canDecline) {
    return { case: "decline", value: true };
  }
  if (prompt.cards) {
    const names = prompt.cards.candidates.slice(0, prompt.cards.min);
    return { case: "cards", value: { names } };
  }
  if (prompt.bringIn) {
    return { case: "bringIn", value: true };
  }
  if (prompt.canCheck) {
    return { case: "check", value: true };
  }
  return { case: prompt.call <= 10n ? "call" : "fold", value: true };
}

/** Repeats work through an outage. A command keeps its request id, so it takes effect once. */
async function withRetries<T>(work: (requestId: string) => Promise<T>): Promise<T> {
  const requestId = randomUUID();
  for (let attempt = 1; ; attempt++) {
    try {
      return await work(requestId);
    } catch (error) {
      if (!RETRYABLE_CODES.includes(ConnectError.from(error).code) || attempt === 30) {
        throw error;
      }
      await setTimeout(500);
    }
  }
}

async function answer(prompt: Prompt) {
  const request = { tableId, promptId: prompt.id, action: { choice: decide(prompt) } };
  await withRetries((requestId) => tables.act({ ...request, requestId }, signed));
}

async function countHand({ summary }: HandEnded) {
  if (!summary?.players.some((player) => player.seat === seat)) {
    return;
  }
  played++;
  if (played === Number(hands)) {
    await withRetries((requestId) => tables.leave({ tableId, requestId }, signed));
  }
}

async function playUntilGone() {
  for await (const { messages } of tables.watch({ tableId, afterSequence }, signed)) {
    for (const { kind } of messages) {
      if (kind.case !== "update" && kind.case !== "snapshot") {
        continue;
      }
      afterSequence = kind.value.sequence;
      const events = kind.case === "update" ? kind.value.events : [];
      for (const { kind: event } of events) {
        if (event.case === "handEnded") {
          await countHand(event.value);
        } else if (event.case === "playerLeft" && event.value.seat === seat) {
          console.log(`${played} hands played; left with ${event.value.chips} chips`);
          return;
        }
      }
      const prompt = kind.value.private[0]?.prompt;
      if (prompt && played < Number(hands)) {
        await answer(prompt);
      }
    }
  }
}

const { seat, sequence } = await withRetries((requestId) =>
  tables.sit({ tableId, requestId, buyIn: BigInt(buyIn) }, signed),
);
let afterSequence = sequence; // A hand may be over before the watch starts.
let played = 0;
await withRetries(playUntilGone);
process.exit();
