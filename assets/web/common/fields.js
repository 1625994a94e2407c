// Text fields whose value lives on the server, and which never lose what is being typed.

import { isPending } from "./bridge.js";
import { el } from "./dom.js";

// `commit(text, previous)` sends an operation and returns its number.
export function field(tag, properties, commit) {
  const input = el(tag, { spellcheck: false, autocomplete: "off", ...properties });
  let known = "";
  let number = 0;
  input.commit = () => {
    if (input.value === known) return;
    const previous = known;
    known = input.value;
    number = commit(input.value, previous);
  };
  input.show = (value, data) => {
    const typing = input.value !== known;
    if (isPending(number, data)) return;
    known = value;
    if (typing || input.value === value) return;
    const allSelected = input.matches(":focus") && input.selectionEnd - input.selectionStart === input.value.length;
    input.value = value;
    if (allSelected) input.select();
  };
  input.addEventListener("blur", input.commit);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.value = known;
    if (event.key === "Enter" && input.tagName === "INPUT") input.commit();
  });
  return input;
}

// A part of the page that is built again only when its shape changes.
export class Section {
  constructor(tag) {
    this.element = el(tag);
  }

  shape(shape, build) {
    const signature = JSON.stringify(shape);
    if (signature === this.signature) return;
    this.signature = signature;
    // Leaving a field commits it, which must happen before the field is removed.
    const focused = this.element.querySelector(":focus");
    focused?.blur();
    this.element.replaceChildren(...build().flat().filter(Boolean));
    const again = [...this.element.querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === focused?.ariaLabel);
    again?.focus();
  }
}
