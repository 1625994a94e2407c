// Ctrl+Z and Ctrl+Y on every page, and saying what they did.

import { send } from "../common/bridge.js";
import { say } from "./notes.js";

// These have an undo of their own, for the text being typed.
const TEXT_FIELD = 'input:not([type="checkbox"], [type="radio"], [type="range"], [readonly]), textarea, [contenteditable]';

function onKey(event) {
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y")) return;
  // A lesson has its own network, so the workspace would change out of sight.
  if (event.defaultPrevented || location.pathname.endsWith("/lessons")) return;
  const target = event.composedPath()[0];
  const isEmptyChoice = target.role === "combobox" && !target.value;
  if (target.matches?.(TEXT_FIELD) && !isEmptyChoice) return;
  event.preventDefault();
  send(key === "y" || event.shiftKey ? "redo" : "undo");
}
addEventListener("keydown", onKey);

let announced = null;

export function announce({ session, undoing: [count, text] }) {
  if (announced !== `${session}:${count}`) say("history", text, { seconds: 6 });
  announced = `${session}:${count}`;
}
