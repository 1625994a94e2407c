// The table of probabilities or coefficients: one row per parent combination. The server reads what is typed.

import { send } from "../common/bridge.js";
import { button, el, iconButton } from "../common/dom.js";
import { Section, field } from "../common/fields.js";

const ACTIONS = [
  ["normalise", "Normalise", "Scale unfinished rows so that they sum to 1"],
  ["complement", "Complement", "Give what is left of 1 to the cells that you did not type"],
  ["uniform", "Uniform", "Make all states equally likely"],
  ["randomise", "Randomise", "Draw random probabilities"],
];
const FILTER_FROM_ROWS = 16;
const MOVES = { ArrowUp: -1, ArrowDown: 1 };

function titleOf({ name, kind, table }) {
  if (kind === "utility") return "Utilities";
  if (table.equations) return "Coefficients";
  return table.parents.length ? `P(${name} | ${table.parents.join(", ")})` : `P(${name})`;
}

export class Grid {
  activeRow = null;

  // `nodeName()` is the node's name as the server will know it, renames on their way included.
  constructor(nodeName) {
    this.nodeName = nodeName;
    this.title = el("h4");
    this.scope = el("select", { ariaLabel: "Rows to change" }, el("option", { value: "all" }), el("option", { value: "row" }, "This row"));
    this.table = new Section("table.grid");
    this.foot = new Section("div.line.pager");
    const actions = ACTIONS.map(([action, label, title]) =>
      button(label, title, () => {
        const row = this.scope.value === "row" ? (this.activeRow ?? this.rows[0].row) : null;
        send("fill_rows", { node: nodeName() + this.suffix, action, row });
      }),
    );
    this.actions = el("div.line.actions", {}, actions);
    this.equations = el("div.equations");
    const enlarge = iconButton("⤢", "Enlarge the table", () => this.element.classList.toggle("filling"));
    this.noisy = el("input", { type: "checkbox", onchange: () => send("set_noisy", { node: nodeName() + this.suffix, noisy: this.noisy.checked }) });
    this.noisyKind = el("span");
    this.noisySwitch = el("label.check", {}, this.noisy, this.noisyKind);
    this.noisyHelp = el("small");
    this.element = el(
      "section.table", {},
      el("div.line", {}, this.title, this.scope, enlarge),
      el("div.scroller", {}, this.table.element),
      this.foot.element,
      this.actions,
      this.equations,
      this.noisySwitch,
      this.noisyHelp,
    );
    this.element.addEventListener("keydown", (event) => event.key === "Escape" && this.element.classList.remove("filling"));
  }

  update(node, data) {
    const { table } = node;
    this.suffix = table.suffix;
    this.title.textContent = titleOf(node);
    this.title.title = titleOf(node);
    this.actions.hidden = Boolean(table.equations || table.noisy);
    this.scope.hidden = table.total === 1 || this.actions.hidden;
    this.noisySwitch.hidden = !node.noisyKind || node.kind !== "discrete";
    this.noisy.checked = Boolean(table.noisy);
    this.noisyKind.textContent = `${node.noisyKind}: one row for each cause`;
    this.noisyHelp.hidden = !table.noisy;
    this.noisyHelp.textContent = `Each number is the chance that the cause, acting alone, brings that state about. If none does, the state is the last, “${node.states.at(-1)}”.`;
    if (node.states.length > 2) this.noisyHelp.textContent += " If several do, the one listed first wins.";
    this.equations.replaceChildren(
      ...(table.equations ?? []).map(([when, lines]) => el("p", {}, when && el("small", {}, `If ${when}\n`), lines.join("\n"))),
    );
    this.scope.options[0].textContent = table.only.length ? "Filtered rows" : "All rows";
    const layout = [node.identity, table.suffix, table.labels, table.columns.length, table.only, table.rows.map(({ row }) => row)];
    this.table.shape(layout, () => this.build(table));
    table.columns.forEach((state, column) => Object.assign(this.heads[column], { textContent: state, title: state }));
    table.rows.forEach(({ cells, shares, fault }, index) => {
      const { line, inputs, verdict } = this.rows[index];
      line.classList.toggle("faulty", Boolean(fault));
      verdict.textContent = fault.startsWith("sums to") ? `Σ ${fault.slice(8)}` : fault && "⚠";
      verdict.title = fault && `Not in use: ${fault}`;
      inputs.forEach((input, column) => {
        input.show(cells[column], data);
        input.ariaInvalid = Boolean(fault);
        input.style.setProperty("--share", `${100 * (shares?.[column] ?? 0)}%`);
      });
    });
    const fault = table.rows.find((row) => row.fault)?.fault;
    this.foot.shape([table.page, table.pages, table.matching, table.only, table.unfinished, fault], () => this.pager(table, fault));
  }

  build(table) {
    const { labels: parents, columns: states } = table;
    this.activeRow = null;
    this.heads = states.map(() => el("th.state", { scope: "col" }));
    this.rows = table.rows.map(({ row, given }, index) => {
      const inputs = states.map((_, column) => this.cell(row, column, index, table.suffix));
      const verdict = el("td.verdict");
      const labels = given.map((state) => el("th", { scope: "row", title: state }, state));
      return { row, inputs, verdict, line: el("tr", {}, labels, inputs.map((input) => el("td", {}, input)), verdict) };
    });
    const parentHeads = parents.map((parent) =>
      el("th", { scope: "col", title: parent.name }, parent.name, table.total > FILTER_FROM_ROWS && this.filter(parent, table)),
    );
    return [
      el("thead", {}, el("tr", {}, parentHeads, this.heads, el("th.verdict"))),
      el("tbody", {}, this.rows.map(({ line }) => line)),
    ];
  }

  filter({ name, states }, table) {
    const select = el("select", { ariaLabel: `Show rows by ${name}` }, ["any", ...states].map((text) => el("option", {}, text)));
    select.selectedIndex = states.indexOf(table.only.find(([parent]) => parent === name)?.[1]) + 1;
    select.onchange = () => {
      const only = table.only.filter(([parent]) => parent !== name);
      if (select.selectedIndex) only.push([name, states[select.selectedIndex - 1]]);
      send("view_rows", { page: 0, only });
    };
    return select;
  }

  cell(row, column, index, suffix) {
    const place = () => ({ node: this.nodeName() + suffix, row, column });
    const properties = { inputMode: "decimal", ariaLabel: `Row ${row + 1}, state ${column + 1}` };
    const input = field("input", properties, (text) => send("type_cell", { ...place(), text }));
    input.onfocus = () => {
      input.select();
      this.activeRow = row;
      this.rows.forEach((each) => each.line.classList.toggle("active", each.row === row));
    };
    input.onpaste = (event) => {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\t\n;]|\d%?,?\s+[-\d.]|\..*,/.test(text.trim())) return;
      event.preventDefault();
      send("paste", { ...place(), text });
    };
    input.addEventListener("keydown", (event) => {
      const all = this.rows.flatMap(({ inputs }) => inputs);
      const next = event.key === "Enter" ? all[all.indexOf(input) + 1] : this.rows[index + MOVES[event.key]]?.inputs[column];
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
    return input;
  }

  pager(table, fault) {
    const turn = (page) => () => send("view_rows", { page, only: table.only });
    const last = table.first + table.rows.length - 1;
    const elsewhere = () => send("view_rows", { page: table.unfinishedPage, only: [] });
    return [
      fault && el("span.fault", { role: "status" }, `${fault.startsWith("“") ? "" : "A row "}${fault}. The row is not used until it sums to 1.`),
      !fault && table.unfinished > 0 && button("Go to the unfinished row", "", elsewhere),
      table.pages > 1 && [
        iconButton("‹", "Previous rows", turn(table.page - 1), { disabled: table.page === 0 }),
        el("small", {}, `Rows ${table.first.toLocaleString()}–${last.toLocaleString()} of ${table.matching.toLocaleString()}`),
        iconButton("›", "Next rows", turn(table.page + 1), { disabled: table.page === table.pages - 1 }),
      ],
    ];
  }
}
