// An invisible component that keeps a teacher's own lessons (see bnapp/features/lessons/shelf.py).
// They are apart from the saved work, so that opening another network loses none.

import { acknowledge, randomId, send, unpack } from "../common/bridge.js";
import { say } from "../keeping/notes.js";
import { done } from "../keeping/store.js";

let database = null;
let greeted = null;
let queue = Promise.resolve();
let unfinished = 0;
// Each lesson as this tab last read or wrote it.
const known = new Map();

async function transact(work) {
  if (!database) {
    const request = indexedDB.open("bnapp-lessons", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("lessons", { keyPath: "name" });
    database = done(request);
  }
  const transaction = (await database).transaction("lessons", "readwrite");
  const finished = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [result] = await Promise.all([work(transaction.objectStore("lessons")), finished]);
  return result;
}

function inTurn(task) {
  const text = "This browser is not keeping your lessons: its storage is full or unavailable. Save them as files.";
  unfinished += 1;
  queue = queue.then(task).catch(() => say("lessons", text, { level: "error" })).finally(() => (unfinished -= 1));
}

const isSame = (one, other) => one?.text === other?.text && one?.networks === other?.networks;

async function restore(isWaiting) {
  // Where storage is forbidden, the first save says so.
  const stored = await transact((lessons) => done(lessons.getAll())).catch(() => []);
  for (const entry of stored) if (!known.has(entry.name)) known.set(entry.name, entry);
  if (known.size || isWaiting) send("restore_lessons", { kept: [...known.values()] });
}

async function save(entry) {
  const before = known.get(entry.name);
  if (isSame(before, entry)) return;
  await transact(async (lessons) => {
    const stored = await done(lessons.get(entry.name));
    if (stored && !isSame(stored, before) && !isSame(stored, entry)) {
      lessons.put({ ...stored, name: `${entry.name}-${randomId()}` });
      say("lessons", "Another tab has changed this lesson. Its version is kept as a copy, listed after a reload.", { seconds: 10 });
    }
    lessons.put(entry);
  });
  known.set(entry.name, entry);
}

async function remove(name) {
  if (known.delete(name)) await transact((lessons) => done(lessons.delete(name)));
}

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
document.documentElement.bnLessonsKept = () => unfinished === 0;

export default function ({ data }) {
  acknowledge(data);
  const greeting = `${data.session} ${data.waiting}`;
  if (!data.restored && greeted !== greeting) inTurn(() => restore(data.waiting));
  greeted = greeting;
  for (const { name, ...parcels } of data.changed) {
    const entry = { name, text: unpack(parcels.text), networks: unpack(parcels.networks) };
    if (entry.text && entry.networks) inTurn(() => save(entry));
  }
  for (const name of data.removed) inTurn(() => remove(name));
}
