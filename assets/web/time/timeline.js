// The grid of findings over time: a column per step, and a row per state or per continuous node.

import { acknowledge, send } from "../common/bridge.js";
import { el, iconButton, lasting, stylesheet } from "../common/dom.js";
import { Section } from "../common/fields.js";
import { Grid, gridStyle, numberCell } from "../common/grid.js";
import { percent } from "../common/percent.js";

// A date's year stands above the rest, which keeps its column narrow.
function heading(label) {
  const [, year, rest] = label.match(/^(\d{4}-)(.+)/) ?? [];
  return year ? [el("small", {}, year), rest] : label;
}

class Timeline {
  constructor(parent) {
    this.grid = new Grid((row) => this.goOn(row));
    this.foot = new Section("div.line.pager");
    parent.append(el("div.timeline", { view: this }, this.grid.scroller, this.foot.element));
  }

  // Enter in the last column leads to the next step, at once, since more keys may follow.
  goOn(row) {
    const { page, steps } = this.data;
    const step = this.steps.at(-1) + 1;
    if (step >= steps[0] + page) send("view_steps", { first: step - (step % page) });
    this.show(step);
    return this.grid.cell(row, this.steps.length - 1);
  }

  update(data) {
    acknowledge(data);
    this.data = data;
    this.show(this.grid.element.querySelector(":focus")?.timeStep ?? 0);
    this.foot.shape([data.steps, data.total, data.hint], () => this.pager(data));
  }

  // The server's steps, and any more that it takes to reach the one that is being typed.
  show(reach) {
    const { data } = this;
    const { rows, steps, labels, length } = data;
    const count = Math.max(steps.length, reach - steps[0] + 1);
    this.steps = Array.from({ length: count }, (_, column) => steps[0] + column);
    this.grid.shape([rows.map(({ node, state }) => [node, state]), this.steps, labels], () => this.build(data));
    steps.forEach((step, column) => {
      this.heads[column].classList.toggle("clash", step === data.clash);
      this.heads[column].classList.toggle("ahead", step !== data.clash && step >= length);
      rows.forEach(({ state, found, brief, shown, best }, row) => {
        const cell = this.cells[row][column];
        const value = shown?.[column];
        const mark = data.sampled[column] ? "≈" : "";
        const printed = (format) => (value === undefined ? "" : mark + format(value));
        cell.classList.toggle("found", state === null ? found[column] !== "" : found[column]);
        if (state === null) {
          cell.show(found[column], data, brief[column]);
          cell.placeholder = printed(String);
          return;
        }
        cell.ariaPressed = found[column];
        cell.classList.toggle("best", Boolean(best?.[column]));
        cell.textContent = found[column] ? "✓" : printed((p) => percent(p, { narrow: true }));
        cell.title = printed(percent);
        cell.style.setProperty("--share", `${70 * (value ?? 0)}%`);
      });
    });
  }

  build({ rows, labels, dated }) {
    this.heads = this.steps.map((step, column) => el("th", { scope: "col", title: `Step ${step + 1}` }, heading(labels[column] ?? "…")));
    this.cells = rows.map(({ node, state }) => this.steps.map((step) => this.cell(node, state, step)));
    const lines = rows.map(({ node, state }, row) => {
      const leads = rows[row - 1]?.node !== node;
      const name = el("th.name", { scope: "row", title: node }, el("div", {}, el("b", {}, leads ? node : ""), el("span", {}, state ?? "")));
      return el(leads ? "tr.leads" : "tr", {}, name, this.cells[row].map((cell) => el("td", {}, cell)));
    });
    return [el("thead", {}, el("tr", {}, el("th.name", {}, dated ? "Time" : "Step"), this.heads)), el("tbody", {}, lines)];
  }

  cell(node, state, step) {
    const properties = { identity: JSON.stringify([node, state, step]), timeStep: step };
    if (state !== null) {
      const onclick = () => send("observe_at", { node, step, state });
      return el("button", { ...properties, ariaLabel: `${node} = ${state} at step ${step + 1}`, onclick });
    }
    const act = (operation) => (text) => send(operation, { node, step, text });
    return numberCell({ ...properties, ariaLabel: `${node} at step ${step + 1}` }, act("set_value_at"), act("paste_at"));
  }

  pager({ steps, total, page, hint }) {
    const turn = (first) => () => send("view_steps", { first });
    return [
      el("small.hint", {}, hint),
      total > page && [
        iconButton("«", "First steps", turn(0), { disabled: steps[0] === 0 }),
        iconButton("‹", "Earlier steps", turn(steps[0] - page), { disabled: steps[0] === 0 }),
        el("small", {}, `Steps ${steps[0] + 1}–${steps.at(-1) + 1} of ${total.toLocaleString()}`),
        iconButton("›", "Later steps", turn(steps[0] + page), { disabled: steps.at(-1) + 1 >= total }),
        iconButton("»", "Last steps", turn(total), { disabled: steps.at(-1) + 1 >= total }),
      ],
    ];
  }
}

export default lasting(Timeline, gridStyle, await stylesheet(new URL("timeline.css", import.meta.url)));
