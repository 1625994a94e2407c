// Noticing that the server is away, and saying so.

import { isAway, setConnected, unanswered, watch } from "../common/bridge.js";
import { say } from "./notes.js";

const PROBE_MS = 3000;
const STATE = "data-test-connection-state";
const app = document.querySelector(`[${STATE}]`);
const isConnected = () => app.getAttribute(STATE) === "CONNECTED";

let isStoring = true;
let isBack = false;
let probing = null;

export function setStoring(storing) {
  isStoring = storing;
  show();
}

function aboutChanges() {
  const count = unanswered().filter(([name]) => name !== "select").length;
  if (!isStoring) return "Keep this tab open, or your changes are lost.";
  if (!count) return "Your work is kept in this browser, and so is whatever you change now.";
  const changes = count === 1 ? "1 change is" : `${count} changes are`;
  return `${changes} kept in this browser, even if you close the tab, and will be applied then.`;
}

function show() {
  document.documentElement.classList.toggle("bn-away", isAway());
  const state = isBack
    ? "The server is back. The beliefs shown are stale until this page reconnects, within a minute, or you reload it."
    : "The server is not answering. The beliefs shown are stale until it does; if it was stopped, start it again.";
  say("connection", isAway() ? `${state} ${aboutChanges()}` : "", { level: "warning" });
}

// Streamlit tries less and less often, so it may be long in noticing.
async function probe() {
  const answer = await fetch(import.meta.url, { method: "HEAD", cache: "no-store" }).catch(() => null);
  isBack = !isConnected() && Boolean(answer) && answer.status < 500;
  show();
}

new MutationObserver(() => {
  if (isConnected()) {
    clearInterval(probing);
    probing = null;
    isBack = false;
  } else {
    probing ??= setInterval(probe, PROBE_MS);
  }
  setConnected(isConnected());
}).observe(app, { attributeFilter: [STATE] });
watch(show);
