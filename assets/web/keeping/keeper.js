// An invisible component: it carries the bridge's batches, restores work and saves each change.

import { acknowledge, connect, greet, isIdle, send, unpack } from "../common/bridge.js";
import { announce } from "./history.js";
import { say } from "./notes.js";
import * as store from "./store.js";

let greeted = null;
let newest = { session: null, serial: 0 };
let latest = null;
let saved = null;
let saving = Promise.resolve();

const isFull = (error) => error?.name === "QuotaExceededError";

function warn(text) {
  say("storage", text, { level: "error" });
}

function report(error) {
  warn(`This browser is not keeping your work: its storage is ${isFull(error) ? "full" : "unavailable"}. Use Save on the Network page.`);
}

function mentionCopy() {
  const text = "Another tab has changed this work, so this tab goes on as a copy. Open lists the other.";
  say("copy", text, { seconds: 10 });
}

const RETRY_MS = 10_000;
let keptTable = null;
const refusedAt = new Map();

// What to keep when not all will fit: a result must not cost the table, nor a table the network.
function attempts(blobs) {
  const { network, origin, table, truth } = blobs;
  const only = (roles) => Object.fromEntries(Object.entries(roles).filter(([, digest]) => digest));
  const full = (kept, lost) => `This browser keeps ${kept}, but its storage is full, so ${lost}. Open lists old work to delete.`;
  const withTable = only({ network, origin, table, truth });
  const hasResults = Object.keys(withTable).length < Object.keys(blobs).length;
  return [
    [blobs, ""],
    hasResults && [withTable, full("your network and table", "what was learned is not kept")],
    // A table that is stored already takes no more room, and must not be given up.
    table && table !== keptTable && [only({ network, origin }), full("your network", "the table is not kept")],
  ].filter(Boolean);
}

async function save({ record, contents }) {
  const choices = attempts(record.blobs);
  for (const [place, [blobs, warning]] of choices.entries()) {
    const isLast = place === choices.length - 1;
    // Writing a large table only to have it refused would slow every click.
    const bulk = JSON.stringify({ ...blobs, network: null });
    if (!isLast && Date.now() < (refusedAt.get(bulk) ?? 0) + RETRY_MS) continue;
    try {
      if (await store.save({ ...record, blobs }, contents)) mentionCopy();
      keptTable = blobs.table ?? null;
      return warn(warning);
    } catch (error) {
      if (isLast || !isFull(error)) throw error;
      refusedAt.set(bulk, Date.now());
    }
  }
}

async function restore(session) {
  greeted = session;
  // After a server restart, what this tab last showed is the work to go on with.
  let work = latest && { record: latest.record, blobs: Object.fromEntries(latest.contents), jobs: latest.jobs };
  let launched = null;
  try {
    launched = sessionStorage.getItem("bnapp.launched");
    work ??= await store.loadLatest();
  } catch (error) {
    report(error);
  }
  greet({ record: null, blobs: {}, ...work, launched });
}

function keep(data) {
  const contents = new Map(Object.entries(data.blobs).map(([digest, parcel]) => [digest, unpack(parcel)]));
  if ([...contents.values()].includes(null)) return;
  latest = { record: data.record, contents, jobs: data.jobs };
  saving = saving.then(async () => {
    const work = latest;
    if (work === saved) return;
    try {
      await save(work);
      if (data.launch) sessionStorage.setItem("bnapp.launched", data.launch);
      saved = work;
    } catch (error) {
      report(error);
    }
  });
}

// The model leaves the address, so that a refresh keeps the edits and opens no second copy.
function followLink() {
  if (!location.hash.startsWith("#m=")) return;
  send("open_link", { text: location.hash.slice(3).match(/^[\w-]*/)[0] });
  history.replaceState(history.state, "", location.pathname + location.search);
}
addEventListener("hashchange", followLink);
followLink();

const isSafe = () => isIdle() && saved === latest;
addEventListener("beforeunload", (event) => isSafe() || event.preventDefault());
document.documentElement.bnSettled = () => latest !== null && isSafe();

export default function ({ data, parentElement, setTriggerValue }) {
  connect(data.place, {
    trigger: (batch) => setTriggerValue("batch", batch),
    isMounted: () => parentElement.isConnected,
  });
  const serial = Number(data.serial.split(":")[1]);
  if (data.session === newest.session && serial <= newest.serial) {
    for (const parcel of Object.values(data.blobs ?? {})) if ("body" in parcel) unpack(parcel);
    return;
  }
  newest = { session: data.session, serial };
  if (data.record) {
    greet(null);
    acknowledge(data);
    announce(data);
    keep(data);
  } else if (greeted !== data.session) {
    restore(data.session);
  }
}
