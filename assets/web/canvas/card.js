// The selected node's beliefs in the compact view, at a size that can be read whatever the zoom.

import { el } from "../common/dom.js";
import { rowsOf, titleOf } from "./wording.js";

export class Card {
  constructor(canvas) {
    this.canvas = canvas;
    this.element = el("div.card", { hidden: true, role: "group" });
  }

  // With no `box` it is hidden. `cursor` is the row that the keyboard is on.
  show(box, cursor) {
    const { canvas, element } = this;
    element.hidden = !box;
    if (!box) return;
    const look = canvas.lookOf(box);
    const rows = rowsOf(box, look);
    element.ariaLabel = `Beliefs of ${box.name}`;
    element.classList.toggle("stale", look.stale);
    element.classList.toggle("right", canvas.scene.locate(box.name).x < canvas.stage.clientWidth / 3);
    // Rows are kept while they stand for the same states, so that a pressed one keeps the focus.
    const subject = JSON.stringify([box.name, box.states]);
    if (subject !== this.subject) {
      this.subject = subject;
      this.title = el("h4");
      this.rows = rows.map(({ state }) => this.row(box.name, state));
      element.replaceChildren(this.title, ...this.rows);
    }
    this.title.textContent = titleOf(box, look);
    rows.forEach(({ state, label, text, share = 0, chosen }, index) => {
      const row = this.rows[index];
      row.replaceChildren(el("span", {}, label), " ", el("span", {}, text));
      row.style.setProperty("--share", `${100 * share}%`);
      if (row.classList.toggle("cursor", index === cursor)) row.scrollIntoView({ block: "nearest" });
      if (state !== undefined) row.ariaPressed = chosen;
    });
  }

  row(node, state) {
    if (state === undefined) return el("div.row");
    return el("button.row", { type: "button", onclick: () => this.canvas.clickState(node, state) });
  }
}
