// Chooses the page: a link, sign-in, the lobby, the limits, or a table.

import { hideBanner, showBanner } from "./banners.js";
import { Refused } from "./dealerd/index.js";
import { byId, showError } from "./dom.js";
import { showLimits } from "./limits/page.js";
import { LimitsWatch } from "./limits/watch.js";
import { showLobby } from "./lobby.js";
import {
  currentClient,
  issuerSession,
  lastRefusal,
  learnIdClaim,
  resume,
  SESSION_CHANGE,
  signIn,
} from "./session.js";
import { pendingLink, showLink } from "./sign-in/link.js";
import { showSignIn } from "./sign-in/page.js";
import { drawSignOut } from "./sign-in/sign-out.js";
import { drawAdvice, drawProblem, showWelcome } from "./sign-in/welcome.js";
import { showTable } from "./table/page.js";
import { asSentence } from "./words.js";

const TABLE_ROUTE = /^#table\/(?<tableId>[a-z0-9_-]+)$/;
const TOURNAMENT_ROUTE = /^#tournament\/(?<tournamentId>[a-z0-9_-]+)$/;
const RETRY_MS = 2000;

const INSECURE = "This page is not on HTTPS, so it cannot verify deals, and others may read it.";
const BANNED = "The room's staff have banned you, so you cannot play or watch here.";
const BANNED_ADVICE = "Your money is still yours. Speak to the staff to have it paid out.";

const page = byId("page");
let currentPage = new AbortController();
/** @type {LimitsWatch | null} */
let limitsWatch = null;
/**
 * Why the issuer's answer signed nobody in.
 * @type {Error | null}
 */
let issuerProblem = null;

async function route() {
  currentPage.abort();
  currentPage = new AbortController();
  const { signal } = currentPage;
  if (limitsWatch?.client !== currentClient()) {
    stopLimitsWatch();
  }
  try {
    await show(signal);
  } catch (error) {
    if (!signal.aborted) {
      showFailure(error, signal);
    }
  }
}

/** @param {AbortSignal} signal */
async function show(signal) {
  const link = pendingLink();
  if (link !== null) {
    await showLink(page, link, signal);
    return;
  }
  const client = await resume();
  if (!client) {
    await showSignIn(page, issuerProblem ?? lastRefusal(), signal);
    return;
  }
  issuerProblem = null;
  const { games = [], bombPots = [] } = await client.call("TableService/ListGames");
  if (signal.aborted) {
    return;
  }
  limitsWatch ??= new LimitsWatch(client);
  limitsWatch.notePage();
  const gameNames = new Map([...games, ...bombPots].map((game) => [game.id, game.name]));
  gameNames.set("mix", "Mixed games");
  const context = { client, limitsWatch, gameNames, signal };
  const table = (TABLE_ROUTE.exec(location.hash) ?? TOURNAMENT_ROUTE.exec(location.hash))?.groups;
  if (table) {
    await showTable(page, context, table);
  } else {
    await (location.hash === "#limits" ? showLimits : showLobby)(page, context);
  }
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal
 */
function showFailure(error, signal) {
  if (error instanceof Refused && error.reason === "BANNED") {
    currentPage.abort();
    stopLimitsWatch();
    showWelcome(page, drawProblem(BANNED), drawAdvice(BANNED_ADVICE), drawSignOut());
  } else if (error instanceof Refused && error.isRetryable) {
    showWelcome(page, drawAdvice(`${asSentence(error.message)} Trying again…`));
    setTimeout(() => signal.aborted || route(), RETRY_MS * (1 + Math.random()));
  } else if (location.hash) {
    showError(error);
    location.hash = "";
  } else {
    const problem = error instanceof Error ? error.message : String(error);
    showWelcome(page, drawProblem(problem), currentClient() && drawSignOut());
  }
}

function stopLimitsWatch() {
  if (limitsWatch) {
    limitsWatch.stop();
    limitsWatch = null;
    hideBanner("new-link");
  }
}

/** The issuer sends the browser back with its answer in the query. */
async function takeIssuersAnswer() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("code") && !answer.has("error")) {
    return;
  }
  history.replaceState(null, "", location.pathname + location.hash);
  try {
    await learnIdClaim();
    signIn(await issuerSession.finish(answer), "issuer");
  } catch (error) {
    issuerProblem = /** @type {Error} */ (error);
  }
}

if (!isSecureContext) {
  showBanner("insecure", INSECURE, "OK");
}
await takeIssuersAnswer();
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  route();
});
addEventListener(SESSION_CHANGE, route);
route();
