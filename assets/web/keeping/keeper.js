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

const RETRY_TABLE_MS = 10_000;
let keptTable = null;
let refused = { table: null, at: 0 };

// A new table that does not fit must not stop the network from being kept.
async function save({ record, contents }) {
  const { table, network } = record.blobs;
  if (table !== refused.table || Date.now() > refused.at + RETRY_TABLE_MS) {
    try {
      if (await store.save(record, contents)) mentionCopy();
      keptTable = table;
      return warn("");
    } catch (error) {
      if (!table || table === keptTable || !isFull(error)) throw error;
      refused = { table, at: Date.now() };
    }
  }
  await store.save({ ...record, blobs: { network } }, contents);
  warn("This browser keeps your network, but its storage is full, so the table is not kept. Open lists old work to delete.");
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
