// Text fields whose value lives on the server, and which never lose what is being typed.

import { isPending, send } from "./bridge.js";
import { el } from "./dom.js";

// `commit(text)` sends an operation and returns its number. Typing the old value again counts too.
export function field(tag, properties, commit) {
  const input = el(tag, { spellcheck: false, autocomplete: "off", isTyping: false, ...properties });
  let known = "";
  let knownBriefly = "";
  let number = 0;
  const display = () => {
    const hasFocus = input.matches(":focus");
    const text = hasFocus ? known : knownBriefly;
    if (input.isTyping || input.value === text) return;
    const allSelected = hasFocus && input.selectionEnd - input.selectionStart === input.value.length;
    input.value = text;
    if (allSelected) input.select();
  };
  input.commit = () => {
    if (!input.isTyping) return;
    input.isTyping = false;
    known = input.value;
    knownBriefly = input.value;
    number = commit(input.value);
  };
  input.revert = () => {
    input.isTyping = false;
    display();
    input.select();
  };
  // `brief` stands for the value until the field has the focus.
  input.show = (value, data, brief = value) => {
    if (isPending(number, data)) return;
    known = value;
    knownBriefly = brief;
    display();
  };
  input.addEventListener("input", () => (input.isTyping = true));
  input.addEventListener("focus", display);
  if (input.tagName === "INPUT") input.addEventListener("keydown", undoByKeys);
  input.addEventListener("blur", () => {
    input.commit();
    display();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && input.tagName === "INPUT") input.commit();
    if (event.key !== "Escape" || !input.isTyping) return;
    event.stopPropagation();
    input.revert();
  });
  return input;
}

// Ctrl+Z takes back what is being typed, or else the last edit. Prose keeps the browser's own undo.
function undoByKeys(event) {
  const { target } = event;
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
  event.preventDefault();
  const redoes = key === "y" || event.shiftKey;
  if (!target.isTyping) send(redoes ? "redo" : "undo");
  else if (!redoes) target.revert();
}

// A part of the page that is built again only when its shape changes. A control's `identity` says
// what it stands for: the focus follows that, and so does half-typed text.
export class Section {
  constructor(tag) {
    this.element = el(tag);
  }

  shape(shape, build) {
    const signature = JSON.stringify(shape);
    if (signature === this.signature) return;
    this.signature = signature;
    const focused = this.element.querySelector(":focus");
    const fresh = el("div", {}, build().flat());
    const identify = (control) => control.identity ?? control.ariaLabel;
    const successor = focused && [...fresh.querySelectorAll("[aria-label]")].find((each) => identify(each) === identify(focused));
    const typed = successor && focused.identity && focused.isTyping && [focused.value, focused.selectionStart, focused.selectionEnd];
    if (typed) focused.isTyping = false;
    // Leaving a field commits it, which must happen before the field is removed.
    focused?.blur();
    this.element.replaceChildren(...fresh.childNodes);
    successor?.focus();
    if (!typed) return;
    const [value, start, end] = typed;
    Object.assign(successor, { value, isTyping: true });
    successor.setSelectionRange(start, end);
  }
}
