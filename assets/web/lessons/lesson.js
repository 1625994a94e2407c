// The text of one step: a question, a guess, the action, and then what happened and why.

import { acknowledge, isPending, send } from "../common/bridge.js";
import { button, el, lasting } from "../common/dom.js";
import { Section } from "../common/fields.js";
import { percent } from "../common/percent.js";
import { fitType, isTooTall, onResize } from "../common/type-size.js";
import { HandIn, recordAnswer } from "./answers.js";
import { isWithin, numberField, toleranceOf } from "./numeric.js";
import { doneSteps, keepAttempt, keptAttempt, markDone } from "./progress.js";
import { drawn, wordsOf } from "./rich.js";

// The step on screen. It goes with each gesture, since a restarted server knows nothing of it.
let at = null;

export const tell = (gesture, parameters) => send("lesson", { gesture, at, ...parameters });

const isRight = ({ guess, numeric, outcome }) => (numeric ? isWithin(guess ?? "", numeric) : guess === outcome.answer);

class Lesson {
  sliders = [];
  resumed = 0;

  constructor(parent) {
    this.body = new Section("div.body");
    this.foot = new Section("div.line.steps");
    this.live = el("p.live", { ariaLive: "polite" });
    this.problem = el("div.notice.error", { role: "alert" });
    this.handIn = new HandIn();
    parent.append(el("div.lesson", {}, this.body.element, this.problem, this.handIn.element, this.foot.element));
    onResize(this.body.element, () => this.fit());
  }

  fit() {
    const { element } = this.body;
    fitType(element, () => isTooTall(element));
  }

  update(data) {
    acknowledge(data);
    const { outcome } = data;
    const title = data.titles[data.number];
    if (data.attempt) keepAttempt(data.name, data.number, title, data.attempt);
    at = { name: data.name, number: data.number, kept: data.attempt ?? keptAttempt(data.name, data.number, title) };
    if (!data.attempt && at.kept && !isPending(this.resumed, data)) this.resumed = tell("");
    if (outcome) {
      markDone(data.name, data.number, title);
      const answer = { question: wordsOf(data.question), guess: data.guess ?? "", answer: outcome.answer, right: isRight(data) };
      recordAnswer(data, answer, Boolean(data.score));
    }
    this.handIn.offer([data]);
    const done = doneSteps(data.name, data.titles);
    this.body.shape([data.name, data.number, data.question, data.text, data.brief, outcome && outcome.why], () => {
      this.body.element.scrollTop = 0;
      return [el("h2", {}, title), ...(outcome ? this.outcome(data) : this.question(data))];
    });
    this.foot.shape([data.name, data.number, done, Boolean(outcome)], () => this.steps(data, done));
    this.live.replaceChildren(drawn(outcome?.live ?? ""));
    this.live.hidden = !outcome?.live;
    this.problem.textContent = data.problem;
    this.problem.hidden = !data.problem;
    this.fit();
    if (!outcome) return;
    this.sliders.forEach((slider, place) => {
      if (!isPending(slider.sent, data)) slider.show(outcome.sliders[place].value);
    });
  }

  question(data) {
    const act = () => {
      if (data.numeric && !entry.commit()) return;
      tell("act");
    };
    const guess = (option) => tell("guess", { option });
    const entry = data.numeric ? numberField(data.numeric, data.guess ?? "", guess, act) : this.choices(data, guess);
    return [
      el("p", {}, drawn(data.text)), el("p.asked", {}, drawn(data.question)), entry,
      button(data.action, "", act, { className: "action" }),
    ];
  }

  choices({ options, labels, guess }, choose) {
    const choices = options.map((option, place) =>
      button(drawn(labels[place]), "", ({ currentTarget }) => {
        for (const each of choices) each.ariaPressed = each === currentTarget;
        choose(option);
      }, { ariaPressed: option === guess }),
    );
    return el("div.options", { role: "group", ariaLabel: "Your guess" }, choices);
  }

  outcome(data) {
    const { text, brief, question, options, labels, numeric, guess, score, outcome: { answer, why, sliders } } = data;
    const right = isRight(data);
    const label = (option) => drawn(labels[options.indexOf(option)] ?? option);
    let verdict = right ? ["✓ ", label(answer), ", as you said."] : ["Answer: ", label(answer), "."];
    if (guess && !right) verdict.push("\nYour guess: ", label(guess), ".");
    if (guess && numeric) {
      const margin = numeric.tolerance ? ` (± ${toleranceOf(numeric)})` : "";
      verdict = [`${right ? "✓" : "Answer:"} ${answer}${margin}.\nYour guess: ${guess}.`];
    }
    this.sliders = sliders.map((slider, place) => this.slider(slider, place));
    return [
      el("p.earlier", {}, !brief && [drawn(text), " "], drawn(question)),
      el(right ? "p.verdict.right" : "p.verdict.other", {}, verdict, score && el("small", {}, ` ${score}`)),
      el("p", {}, drawn(why)), ...this.sliders.map(({ element }) => element), this.live,
    ];
  }

  // A probability runs from 0 to 100%, `stride` points at a time; any other slider steps through its values.
  slider({ label, values, stride = 1 }, place) {
    const input = el("input.slider", { type: "range", min: 0, max: values.length ? values.length - 1 : 100, ariaLabel: label });
    if (!values.length) input.step = stride;
    const readout = el("b");
    const own = { sent: 0, element: el("label", {}, el("span.line", {}, el("span.label", {}, label), readout), input) };
    own.show = (value) => {
      input.value = values.length ? values.indexOf(value) : 100 * value;
      readout.textContent = values.length ? value.toLocaleString("en") : percent(value);
    };
    const read = () => values[input.valueAsNumber] ?? input.valueAsNumber / 100;
    const report = () => (own.sent = tell("slide", { place, value: read() }));
    // A setting may take a while to compute, so it waits until the slider is let go.
    input.oninput = () => {
      own.show(read());
      if (!values.length) report();
    };
    input.onchange = () => values.length && report();
    return own;
  }

  steps({ name, number, following, outcome, score }, done) {
    const last = number === done.length - 1;
    const destination = last ? { name: following } : { name, number: number + 1 };
    let onwards = "Next";
    if (last) onwards = following ? "Next lesson" : "Finish";
    const stepButton = (taken, step) => {
      const label = `Step ${step + 1}${taken ? ", done" : ""}`;
      const properties = { ariaLabel: label, ariaPressed: step === number, className: taken ? "done" : "" };
      return button(`${step + 1}`, label, () => tell("go", { name, number: step }), properties);
    };
    return [
      el("div.group", {}, done.map(stepButton)),
      el("span.gap"),
      outcome && button(score ? "Another" : "Again", "", () => tell("again")),
      button(onwards, "", () => tell("go", destination), { className: outcome ? "action" : "" }),
    ];
  }
}

export default lasting(Lesson);
