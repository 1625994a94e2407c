// The grid of findings over time: a column per step, and a row per state or per continuous node.

import { acknowledge, send } from "../common/bridge.js";
import { el, iconButton, lasting } from "../common/dom.js";
import { Section, field } from "../common/fields.js";
import { percent } from "../common/percent.js";

class Timeline {
  constructor(parent) {
    this.table = new Section("table");
    this.foot = new Section("div.line");
    parent.append(el("div.timeline", { view: this }, el("div.scroller", {}, this.table.element), this.foot.element));
  }

  update(data) {
    acknowledge(data);
    const { rows, steps, length } = data;
    this.table.shape([rows.map(({ node, state }) => [node, state]), steps], () => this.build(data));
    steps.forEach((step, column) => {
      this.heads[column].classList.toggle("clash", step === data.clash);
      this.heads[column].classList.toggle("ahead", step !== data.clash && step >= length);
      rows.forEach(({ state, found, shown, best }, row) => {
        const cell = this.cells[row][column];
        const value = shown?.[column];
        const mark = data.approximate ? "≈" : "";
        const printed = (format) => (value === undefined ? "" : mark + format(value));
        cell.classList.toggle("found", state === null ? found[column] !== "" : found[column]);
        if (state === null) {
          cell.show(found[column], data);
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
    this.foot.shape([steps[0], data.total, data.hint], () => this.pager(data));
  }

  build({ rows, steps }) {
    this.heads = steps.map((step) => el("th", { scope: "col" }, String(step + 1)));
    this.cells = rows.map(({ node, state }) =>
      steps.map((step) =>
        state === null
          ? field("input", { ariaLabel: `${node} at step ${step + 1}`, inputMode: "decimal" }, (text) => send("set_value_at", { node, step, text }))
          : el("button", { ariaLabel: `${node} = ${state} at step ${step + 1}`, onclick: () => send("observe_at", { node, step, state }) }),
      ),
    );
    const lines = rows.map(({ node, state }, row) => {
      const leads = rows[row - 1]?.node !== node;
      const name = el("th.name", { scope: "row", title: node }, el("b", {}, leads ? node : ""), el("span", {}, state ?? ""));
      return el(leads ? "tr.leads" : "tr", {}, name, this.cells[row].map((cell) => el("td", {}, cell)));
    });
    return [el("thead", {}, el("tr", {}, el("th.name", {}, "Step"), this.heads)), el("tbody", {}, lines)];
  }

  pager({ steps, total, page, hint }) {
    const turn = (first) => () => send("view_steps", { first });
    return [
      el("small.label", {}, hint),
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

export default lasting(Timeline);
