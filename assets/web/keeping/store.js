// Saved work in IndexedDB: small records, and the blobs that they name by digest.

import { randomId } from "../common/bridge.js";

export const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database = null;

async function transact(mode, work) {
  if (!database) {
    const request = indexedDB.open("bnapp", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("works", { keyPath: "key" });
      request.result.createObjectStore("blobs");
    };
    database = done(request);
  }
  const transaction = (await database).transaction(["works", "blobs"], mode);
  const finished = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const result = work(transaction.objectStore("works"), transaction.objectStore("blobs"));
  try {
    return (await Promise.all([result, finished]))[0];
  } catch (error) {
    // Left alone, it would commit a record whose blobs were never written.
    if (!transaction.error) transaction.abort();
    throw transaction.error ?? error;
  }
}

// For each document that this tab has loaded or saved: where it is stored, and as what.
const known = new Map();
let current = null;

export const currentKey = () => current?.key;

export async function list() {
  const entries = await transact("readonly", (works) => done(works.getAll()));
  return entries.sort((a, b) => b.savedAt - a.savedAt);
}

export async function load(entry) {
  const blobs = await transact("readonly", (_, store) =>
    Promise.all(Object.values(entry.record.blobs ?? {}).map(async (d) => [d, await done(store.get(d))])),
  );
  // Undelivered operations get one more try. One that brings the server down must not do so for ever.
  if (entry.record.unanswered?.length) {
    await transact("readwrite", (works) => works.put({ ...entry, record: { ...entry.record, unanswered: [] } }));
  }
  // Copies made by two tabs share a record's id, so the storage key stands in for it.
  const record = { ...entry.record, id: entry.key };
  known.set(entry.key, { ...entry, record });
  return { record, blobs: Object.fromEntries(blobs) };
}

// This tab's own work after a refresh; in a new tab, the latest.
export async function loadLatest() {
  const entries = await list();
  const entry = entries.find(({ key }) => key === sessionStorage.getItem("bnapp.work")) ?? entries[0];
  return entry ? load(entry) : { record: null, blobs: {} };
}

async function dropUnusedBlobs(works, blobs) {
  const entries = await done(works.getAll());
  const used = new Set(entries.flatMap(({ record }) => Object.values(record.blobs ?? {})));
  for (const digest of await done(blobs.getAllKeys())) if (!used.has(digest)) blobs.delete(digest);
}

export function remove(key) {
  return transact("readwrite", (works, blobs) => {
    works.delete(key);
    return dropUnusedBlobs(works, blobs);
  });
}

const withoutView = (record) => JSON.stringify({ ...record, view: null });

// Returns whether the work had to go on as a copy.
export async function save(record, contents) {
  let forked = false;
  const before = known.get(record.id);
  const previous = current;
  const unchanged = JSON.stringify(before?.record) === JSON.stringify(record);
  if (unchanged && (!previous || previous === before)) {
    current = before;
  } else {
    current = await transact("readwrite", async (works, blobs) => {
      const stored = await done(works.get(before?.key ?? record.id));
      // If another tab has written here since, this tab's work goes on as a copy. Merely looking
      // at the work, as by choosing a target, makes no copy in either tab.
      const isOvertaken = stored && stored.stamp !== before?.stamp;
      const onlyLooked = stored && withoutView(before?.record) === withoutView(record);
      if (isOvertaken && onlyLooked) return { ...before, record };
      forked = isOvertaken;
      const key = forked ? randomId() : (before?.key ?? record.id);
      const entry = { key, stamp: onlyLooked ? stored.stamp : randomId(), savedAt: Date.now(), record };
      works.put(entry);
      let replaced = false;
      for (const digest of Object.values(record.blobs)) {
        if (await done(blobs.count(digest))) continue;
        blobs.put(contents.get(digest), digest);
        replaced = true;
      }
      if (previous && previous.key !== key && previous.record.disposable) {
        const table = previous.record.blobs.table;
        const mine = (await done(works.get(previous.key)))?.stamp === previous.stamp;
        if (mine && (!table || table === record.blobs.table)) works.delete(previous.key);
      }
      const isSmaller = Object.keys(record.blobs).length < Object.keys(stored?.record.blobs ?? {}).length;
      if (replaced || isSmaller) await dropUnusedBlobs(works, blobs);
      return entry;
    });
    known.set(record.id, current);
  }
  sessionStorage.setItem("bnapp.work", current.key);
  return forked;
}
