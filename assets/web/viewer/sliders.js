// Sliders for chosen entries of the tables.

import { button, el } from "../common/dom.js";

export class Sliders {
  constructor(viewer) {
    this.viewer = viewer;
    this.rows = viewer.model.sliders.map((slider) => this.row(slider));
    this.reset = button("Reset", "Back to the model's own numbers", () => viewer.resetEntries());
    const head = el("div.line", {}, el("h4", {}, "Change the model"), this.reset);
    this.element = el("div.sliders", { hidden: !this.rows.length }, head, this.rows.map(({ element }) => element));
  }

  row(slider) {
    const { viewer } = this;
    const { label } = slider;
    const range = el("input", { type: "range", min: 0, max: 1, step: 0.01, ariaLabel: label });
    // For a rare event, a slider is too coarse.
    const field = el("input.number", { inputMode: "decimal", ariaLabel: `${label}, as a number` });
    let sliding = false;
    range.oninput = () => {
      viewer.setEntry(slider, range.valueAsNumber, sliding);
      sliding = true;
    };
    range.onchange = () => (sliding = false);
    field.onchange = () => {
      const text = field.value.trim().replace(",", ".");
      const value = text.endsWith("%") ? Number(text.slice(0, -1)) / 100 : Number(text);
      if (/\d/.test(text) && value >= 0 && value <= 1) viewer.setEntry(slider, value);
      else viewer.say(`A probability is a number from 0 to 1; “${field.value}” is not.`, "error");
    };
    return { slider, range, field, element: el("div.slider", {}, el("span", {}, label.replaceAll(" = ", "\u00a0=\u00a0")), el("div.line", {}, range, field)) };
  }

  // One slider moves the others of its row.
  update() {
    for (const { slider, range, field } of this.rows) {
      const value = this.viewer.entryOf(slider);
      range.value = value;
      field.value = Number(value.toPrecision(4));
    }
    this.reset.disabled = !this.viewer.isChanged;
  }
}
