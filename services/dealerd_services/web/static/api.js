// The room's API, over the Connect protocol with JSON.

const PASSING = new Set(["unavailable", "deadline_exceeded", "resource_exhausted", "canceled", "aborted"]);
const SILENCE_MS = 15_000;
const END_OF_STREAM = 2;

export const session = {
  get token() {
    return sessionStorage.getItem("token");
  },
  set token(token) {
    token ? sessionStorage.setItem("token", token) : sessionStorage.removeItem("token");
  },
  /** The token's claims. They are only read here: the room checks them. */
  get claims() {
    const payload = this.token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    return JSON.parse(new TextDecoder().decode(fromBase64(payload)));
  },
};

export const fromBase64 = (text = "") => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
export const toBase64 = (bytes) => btoa(String.fromCharCode(...bytes));
export const randomBytes = (count) => crypto.getRandomValues(new Uint8Array(count));
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Refusal extends Error {
  constructor({ code = "unavailable", message = "The room does not answer." }) {
    super(message[0].toUpperCase() + message.slice(1));
    this.code = code;
    if (code === "unauthenticated") dispatchEvent(new Event("signedout"));
  }
}

export const isPassing = (error) => !(error instanceof Refusal) || PASSING.has(error.code);

function post(method, type, body, signal) {
  const headers = { "content-type": type, authorization: `Bearer ${session.token}` };
  return fetch(`dealerd.api.v1.${method}`, { method: "POST", headers, body, signal });
}

/** A call, such as "TableService/ListTables". It is repeated through an outage. */
export async function call(method, request = {}) {
  for (let tries = 1; ; tries++) {
    try {
      const response = await post(method, "application/json", JSON.stringify(request), AbortSignal.timeout(SILENCE_MS));
      if (response.ok) return await response.json();
      throw new Refusal(await response.json());
    } catch (error) {
      if (!isPassing(error) || tries === 8) throw error;
      await sleep(tries * 250);
    }
  }
}

/** A call that changes something. Its request id makes the repeats safe. */
export const command = (method, request) => call(method, { ...request, requestId: toBase64(randomBytes(15)) });

export async function list(method, request, field) {
  const items = [];
  let pageToken = "";
  do {
    const page = await call(method, { ...request, pageSize: 200, pageToken });
    items.push(...(page[field] ?? []));
    pageToken = page.nextPageToken;
  } while (pageToken && items.length < 1000);
  return items;
}

/** Follows a stream until `signal` aborts or it ends. `request` is asked anew for each connection. */
export async function follow(method, request, receive, signal, onLink = () => {}) {
  while (!signal.aborted) {
    try {
      for await (const response of stream(method, request(), signal)) {
        onLink(true);
        await receive(response);
      }
      return;
    } catch (error) {
      if (signal.aborted) return;
      if (!isPassing(error)) throw error;
      onLink(false);
      await sleep(500 + 500 * Math.random());
    }
  }
}

async function* stream(method, request, signal) {
  const json = new TextEncoder().encode(JSON.stringify(request));
  const envelope = new Uint8Array(5 + json.length);
  new DataView(envelope.buffer).setUint32(1, json.length);
  envelope.set(json, 5);
  const hangUp = new AbortController();
  let silence = setTimeout(() => hangUp.abort(), SILENCE_MS);
  try {
    const response = await post(method, "application/connect+json", envelope, AbortSignal.any([signal, hangUp.signal]));
    if (!response.ok) throw new Refusal({});
    const reader = response.body.getReader();
    let unread = new Uint8Array();
    for (;;) {
      clearTimeout(silence);
      silence = setTimeout(() => hangUp.abort(), SILENCE_MS);
      const { value, done } = await reader.read();
      if (done) throw new Refusal({});
      unread = concat(unread, value);
      for (let end; unread.length >= 5 && unread.length >= (end = 5 + new DataView(unread.buffer).getUint32(1)); ) {
        const message = JSON.parse(new TextDecoder().decode(unread.subarray(5, end)));
        if (unread[0] & END_OF_STREAM) {
          if (message.error) throw new Refusal(message.error);
          return;
        }
        unread = unread.slice(end);
        yield message;
      }
    }
  } finally {
    clearTimeout(silence);
    hangUp.abort();
  }
}

export function concat(...parts) {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((start, part) => (joined.set(part, start), start + part.length), 0);
  return joined;
}
