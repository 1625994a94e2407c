// The app's canvas with no server: its operations are answered here, from a model that
// bnapp/export/model.py has made.

import { Canvas } from "../canvas/canvas.js";
import { button, commonStyle, el, stylesheet } from "../common/dom.js";
import { answer } from "./answer.js";
import { Engine } from "./engine.js";
import { Refusal, areSame, intervene, observe, retract, ruleOut } from "./findings.js";
import { Sliders } from "./sliders.js";

const STYLES = [
  commonStyle,
  await stylesheet(new URL("theme.css", import.meta.url)),
  await stylesheet(new URL("viewer.css", import.meta.url)),
];
const GESTURES = { observe, intervene, rule_out: ruleOut, retract, clear_findings: () => [] };

let mounted = 0;

class Viewer {
  id = (mounted += 1);
  selected = null;
  notice = null;
  // Whether a slider has moved the tables from the model's own.
  isChanged = false;

  constructor(parent, model, { embed = false, findings = model.findings, onChange } = {}) {
    Object.assign(this, { model, onChange });
    this.boxes = new Map(model.graph.nodes.map(({ box }, index) => [box.name, { ...box, index }]));
    this.engine = new Engine(model.program);
    this.scenarios = model.scenarios.map(({ name, findings }) => button(name, name, () => this.setFindings(findings)));
    this.sliders = new Sliders(this);
    const middle = el("div.middle");
    this.root = el("div.viewer", {},
      el("div.scenarios", { role: "group", ariaLabel: "Scenarios", hidden: !this.scenarios.length }, el("small", {}, "Scenarios"), this.scenarios),
      middle,
      el("p.notes", { hidden: !model.notes.length }, model.notes.join("\n")),
    );
    this.element = parent.appendChild(el("div"));
    const shadow = this.element.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = STYLES;
    shadow.append(this.root);
    const link = { send: (name, parameters) => this.take(name, parameters), isPending: () => false };
    this.canvas = new Canvas(middle, link, { editable: false });
    middle.append(this.sliders.element);
    this.letPageScroll();
    // A tap may bring up the card under the finger, where the click that follows would press a state.
    const { scene, card } = this.canvas;
    scene.container.addEventListener("touchend", (event) => !card.element.hidden && event.cancelable && event.preventDefault());
    this.setEmbedded(embed);
    this.setFindings(findings);
  }

  // The wheel zooms only with Ctrl, which is also how a touchpad pinches, or when the canvas fills the window.
  letPageScroll() {
    const { root, scene } = this.canvas;
    const zooms = (event) => event.ctrlKey || event.metaKey || root.classList.contains("filling");
    scene.container.addEventListener("wheel", (event) => zooms(event) || event.stopPropagation(), { capture: true, passive: true });
    scene.network.on("afterDrawing", () => root.classList.toggle("fitted", Boolean(scene.fitted)));
  }

  setEmbedded(embed) {
    this.root.classList.toggle("embedded", embed);
  }

  take(operation, { node, state } = {}) {
    if (operation === "select") {
      this.selected = node;
      // The canvas is in the middle of selecting.
      return queueMicrotask(() => this.show());
    }
    if (operation === "dismiss") return this.say(null);
    try {
      this.setFindings(GESTURES[operation](this.findings, this.boxes.get(node), state));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.say(error.message, "error");
    }
  }

  say(text, level) {
    this.notice = text && { text, level, closes: true };
    this.show();
  }

  setFindings(findings) {
    this.findings = findings;
    this.solve();
  }

  entryOf({ rows: [[node, row]], state }) {
    return this.engine.entry(node, row, state);
  }

  setEntry({ rows, state }, value, sliding = false) {
    for (const [node, row] of rows) this.engine.setEntry(node, row, state, value);
    this.isChanged = true;
    this.solve(sliding);
  }

  resetEntries() {
    this.engine = new Engine(this.model.program);
    this.isChanged = false;
    this.solve();
  }

  solve(sliding = false) {
    this.notice = null;
    this.answer = answer(this, this.findings);
    if (!this.answer.problem) this.lastGood = this.answer;
    this.lastGood ??= answer(this, []);
    this.show(sliding);
    this.onChange?.(this);
  }

  show(sliding = false) {
    const { model, findings, lastGood } = this;
    const { problem, clash, evidence, caveat } = this.answer;
    const notices = [
      this.notice ?? this.aboutSelected,
      problem && { text: `${problem} The last good beliefs are shown.`, level: "error" },
      caveat && { text: caveat, level: "warning" },
    ];
    this.canvas.update({
      view: this.id, graph: model.graph, compact: model.compact, target: model.target, scale: 1,
      findings, clash, evidence, sliding, stale: Boolean(problem), selected: this.selected,
      beliefs: lastGood.beliefs, utilities: lastGood.utilities, densities: [], unfinished: [],
      hint: model.hint, notices: notices.filter(Boolean).map((notice) => ({ cycle: [], ...notice })),
    });
    this.sliders.update();
    model.scenarios.forEach((scenario, index) => (this.scenarios[index].ariaPressed = areSame(scenario.findings, findings)));
  }

  // A finger has no tooltip, so what that says of the selected node is a notice too.
  get aboutSelected() {
    const { selected } = this;
    const about = [this.boxes.get(selected)?.description, new Map(this.lastGood.utilities).get(selected)?.note].filter(Boolean);
    return about.length > 0 && { text: `${selected}: ${about.join(" ").replaceAll("\n", " ")}`, level: "info" };
  }
}

// Fills `parent`, which needs a height. The options are `embed`, for the graph alone; `findings`, in
// place of the model's; and `onChange(viewer)`, which is called with each new answer, the first too.
export function mountViewer(parent, model, options) {
  return new Viewer(parent, model, options);
}
