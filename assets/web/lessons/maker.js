// The lesson maker's sheet: a step laid out as its students will see it, with every text open to typing.

import { acknowledge } from "../common/bridge.js";
import { button, el, iconButton, lasting } from "../common/dom.js";
import { Section, field } from "../common/fields.js";
import { editorOf } from "./maker-gestures.js";
import { toleranceOf } from "./numeric.js";
import { drawn } from "./rich.js";

const PAUSE_MS = 600;
const KINDS = { watch: "Rises or falls", options: "Choices", number: "A number" };

class Maker {
  constructor(parent) {
    this.head = new Section("div.head");
    this.strip = new Section("div.line.steps");
    this.words = new Section("div.part");
    this.answer = new Section("div.part.answer");
    this.outcome = new Section("div.part");
    this.problem = el("div.notice", { role: "status" });
    const hint = el("small", {}, "Grey wording stands unless you type over it. You can write *emphasis*, $x^2$ and {P(Node = state)}.");
    const body = el("div.body", {}, this.words.element, this.answer.element, this.outcome.element, hint);
    this.root = parent.appendChild(el("div.lesson.maker", {}, this.head.element, this.strip.element, body, this.problem));
    // Ctrl+Z belongs to the field, and must not reach the network's own history.
    this.root.addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.stopPropagation(), true);
  }

  update(data) {
    acknowledge(data);
    const { name, number, step, faults } = data;
    // Bound to this step, so that text committed late still reaches the step that it was typed in.
    const edit = editorOf(data);
    this.head.shape([name], () => [
      this.lessonField(name, "input.name", "title", "The lesson's title"),
      this.lessonField(name, "input", "summary", "What it is about, in a line"),
    ]);
    this.strip.shape([name, number, faults.map(Boolean), data.canUndo], () => this.steps(data, edit));
    this.words.shape([name, number], () => [
      this.stepField(edit, "input.title", "title", "Step title"),
      this.prose(edit, "text", "Set the scene"),
      this.prose(edit, "question", "Your question"),
    ]);
    this.answer.shape([name, number, step.kind, step.options.length, step.right, data.about], () => this.answers(data, edit));
    this.outcome.shape([name, number], () => [
      el("label.line", {}, el("span", {}, "Button"), this.stepField(edit, "input", "action", "Button")),
      this.prose(edit, "why", "Explain the answer"),
    ]);
    for (const each of this.root.querySelectorAll(".follows")) each.follow(data);
    const advice = data.isIdle && step.kind !== "options" && !step.number ? "Click a state on the canvas. That is what this step's button will do." : "";
    this.problem.textContent = data.problem || faults[number] || advice;
    this.problem.classList.toggle("error", Boolean(data.problem));
    this.problem.classList.toggle("warning", !data.problem && Boolean(faults[number]));
    this.problem.hidden = !this.problem.textContent;
  }

  // A pause in typing commits, so that the preview follows and a reload loses nothing.
  field(tag, label, commit, read, placeholder = () => "") {
    const input = field(`${tag}.follows`, { ariaLabel: label, spellcheck: true }, commit);
    let timer = null;
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(input.commit, PAUSE_MS);
    });
    input.follow = (data) => {
      input.show(read(data), data);
      input.placeholder = placeholder(data) || label;
    };
    return input;
  }

  lessonField(name, tag, key, label) {
    const commit = (value) => editorOf({ name })("name_lesson", { key, value });
    return this.field(tag, label, commit, ({ lesson }) => lesson[key]);
  }

  stepField(edit, tag, key, label, placeholder = ({ usual }) => usual[key]) {
    return this.field(tag, label, (value) => edit("write", { key, value }), ({ step }) => step[key], placeholder);
  }

  // Where a text will not read as it is typed, it is shown below as it will.
  prose(edit, key, label) {
    const preview = el("p.preview.follows");
    preview.follow = (data) => {
      const text = data.drawn?.[key];
      preview.hidden = !text || !data.step[key] || text === data.step[key].trim();
      preview.replaceChildren(drawn(text ?? ""));
    };
    const placeholder = (data) => data.usual[key] && (data.drawn?.[key] ?? data.usual[key]);
    return [this.stepField(edit, `textarea.${key}`, key, label, placeholder), preview];
  }

  steps({ number, faults, canUndo }, edit) {
    const stepButton = (fault, step) => {
      const label = `Step ${step + 1}${fault ? ", unfinished" : ""}`;
      return button(`${step + 1}`, label, () => edit("go", { number: step }), { ariaLabel: label, ariaPressed: step === number, className: fault ? "unfinished" : "" });
    };
    return [
      el("div.group", {}, faults.map(stepButton)),
      button("+ Step", "Add a step that begins where this one ends", () => edit("add_step"), { ariaLabel: "Add a step" }),
      el("span.gap"),
      iconButton("←", "Move this step earlier", () => edit("move_step", { by: -1 }), { disabled: number === 0 }),
      iconButton("→", "Move this step later", () => edit("move_step", { by: 1 }), { disabled: number === faults.length - 1 }),
      button("Delete", "Delete this step", () => edit("delete_step"), { ariaLabel: "Delete this step" }),
      button("Undo", "Take back the last change to the lesson", () => edit("undo"), { disabled: !canUndo, ariaLabel: "Undo" }),
    ];
  }

  answers(data, edit) {
    const { kind } = data.step;
    const kinds = Object.entries(KINDS).map(([value, label]) =>
      button(label, "", () => edit("write", { key: "kind", value }), { ariaPressed: value === kind, ariaLabel: label }));
    const head = el("div.group", { role: "group", ariaLabel: "Kind of answer" }, kinds);
    if (kind === "options") return [head, ...this.choices(data.step, edit)];
    return [head, this.subject(data.about, edit), kind === "number" ? this.number(edit) : this.direction()];
  }

  subject({ words, node, state, nodes, states }, edit) {
    const select = (ariaLabel, names, chosen, choose) =>
      el("select", { ariaLabel, onchange: ({ target }) => choose(target.value) },
        !names.includes(chosen) && el("option", { selected: true, disabled: true }, words),
        names.map((name) => el("option", { value: name, selected: name === chosen }, name)));
    return el("div.line", {}, el("span", {}, "Chance of"),
      select("Node asked about", nodes, node, (chosen) => edit("ask_about", { node: chosen })),
      states.length > 0 && ["=", select("State asked about", states, state, (chosen) => edit("ask_about", { node, state: chosen }))]);
  }

  direction() {
    const line = el("b.follows");
    line.follow = (data) => (line.textContent = data.drawn?.answer ?? "");
    return el("div.line", {}, el("span", {}, "Answer"), line);
  }

  number(edit) {
    const computed = (data) => data.drawn && `${data.drawn.answer}, or type your own`;
    const tolerance = (data) => data.drawn?.numeric && toleranceOf(data.drawn.numeric);
    return el("div.line", {}, el("span", {}, "Answer"), this.stepField(edit, "input", "number", "The right number", computed),
      "±", this.stepField(edit, "input.tolerance", "tolerance", "Tolerance", tolerance));
  }

  choices({ options, right }, edit) {
    const choice = (_, place) => el("div.line", {},
      el("input", { type: "radio", name: "right", checked: place === right, title: "The right one", ariaLabel: `Right: choice ${place + 1}`, onchange: () => edit("tick_choice", { place }) }),
      this.field("input", `Choice ${place + 1}`, (value) => edit("write_choice", { place, value }), ({ step }) => step.options[place]),
      iconButton("×", `Remove choice ${place + 1}`, () => edit("remove_choice", { place }), { disabled: options.length <= 2 }));
    return [...options.map(choice), button("+ Choice", "", () => edit("add_choice"), { ariaLabel: "Add a choice" })];
  }
}

export default lasting(Maker);
