// An invisible component: it carries the bridge's batches, restores work and saves each change.

import { acknowledge, connect, greet, isIdle, send, unpack } from "./bridge.js";
import { el } from "./dom.js";
import * as store from "./store.js";

const warning = el("div.bn-unsaved", { role: "alert", hidden: true });
document.body.append(warning);

let greeted = null;
let newest = { session: null, serial: 0 };
let latest = null;
let saved = null;
let saving = Promise.resolve();

function report(error) {
  warning.hidden = !error;
  const cause = error?.name === "QuotaExceededError" ? "its storage is full" : "its storage is unavailable";
  warning.textContent = `This browser is not keeping your work: ${cause}. Use Save on the Network page.`;
}

async function restore(session) {
  greeted = session;
  // After a server restart, what this tab last showed is the work to go on with.
  let work = latest && { record: latest.record, blobs: Object.fromEntries(latest.contents) };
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
  latest = { record: data.record, contents };
  saving = saving.then(async () => {
    const work = latest;
    if (work === saved) return;
    try {
      await store.save(work.record, work.contents);
      if (data.launch) sessionStorage.setItem("bnapp.launched", data.launch);
      saved = work;
      report(null);
    } catch (error) {
      report(error ?? new Error());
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
    Object.values(data.blobs ?? {}).forEach((parcel) => "body" in parcel && unpack(parcel));
    return;
  }
  newest = { session: data.session, serial };
  if (data.record) {
    greet(null);
    acknowledge(data);
    keep(data);
  } else if (greeted !== data.session) {
    restore(data.session);
  }
}
