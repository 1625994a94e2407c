// One student's attempt at a step, as bnapp/features/lessons/course.py keeps it in the app. Its views
// come from bnapp/features/lessons/static/steps.py.

import { Refusal, areSame, fixed, retract, stateOf } from "../../viewer/findings.js";
import { keptAttempt } from "../progress.js";
import { boxesOf, withFindings } from "./clicks.js";

const UNPLAYED = [[], []];
const NOT_COMPUTED = "This page holds no result for these sliders together. Move another back first, or use the app.";

const keyOf = (sliders, retracted) => JSON.stringify([sliders, retracted.toSorted()]);

export class Step {
  constructor({ card, steps }, number) {
    Object.assign(this, steps[number]);
    const round = Math.floor(Math.random() * this.rounds.length);
    const fresh = { round, guess: null, acted: false, play: UNPLAYED, right: 0, guessed: 0 };
    this.attempt = { ...fresh, ...keptAttempt(card.name, number, card.titles[number]) };
    try {
      this.take(this.attempt.play);
    } catch {
      // The page has been replaced by another edition since.
      this.attempt = fresh;
      this.take(UNPLAYED);
    }
  }

  get round() {
    return this.rounds[this.attempt.round % this.rounds.length];
  }

  get view() {
    return this.attempt.acted ? this.played : this.round.before;
  }

  // For lesson.js.
  get panel() {
    const { panel, stride } = this.round;
    const { guess, acted, play, right, guessed } = this.attempt;
    const moved = new Map(play[0]);
    const sliders = panel.outcome.sliders.map((slider, place) => ({ ...slider, stride, value: moved.get(place) ?? slider.value }));
    return {
      ...panel, guess, attempt: this.attempt,
      score: this.endless ? `${right} of ${guessed} right` : "",
      outcome: acted && { ...panel.outcome, sliders, live: this.played.live },
    };
  }

  computed(sliders, retracted) {
    const key = keyOf(sliders, retracted);
    const view = this.round.after.find(([moves, nodes]) => keyOf(moves, nodes) === key)?.[2];
    if (view?.problem) throw new Refusal(view.problem);
    return view;
  }

  viewOf([sliders, clicks]) {
    const view = this.computed(sliders, []);
    if (!view) throw new Refusal(NOT_COMPUTED);
    if (!clicks.length) return view;
    if (!view.canvas) throw new Refusal("Here, that needs the step's own findings. Undo your clicks first.");
    const boxes = boxesOf(view.canvas);
    let { findings } = view.film;
    for (const [node, state] of clicks) {
      findings = retract(findings, boxes.get(node));
      if (state !== null) findings.push(fixed(boxes.get(node), state, this.forced.includes(node) ? "do" : "observed"));
    }
    const retracted = view.film.findings.map(({ node }) => node).filter((node) => !findings.some((each) => each.node === node));
    const nearest = this.computed(sliders, retracted);
    return nearest && areSame(nearest.film.findings, findings) ? nearest : withFindings(view, findings);
  }

  // What cannot be shown is refused, and the picture stays as it was.
  take(play) {
    this.played = this.viewOf(play);
    this.attempt.play = play;
  }

  guess({ option }) {
    if (!this.attempt.acted) this.attempt.guess = option;
  }

  act() {
    const { attempt } = this;
    if (attempt.acted) return;
    attempt.acted = true;
    attempt.guessed += Number(attempt.guess !== null);
    attempt.right += Number(attempt.guess === this.round.panel.outcome.answer);
  }

  again() {
    Object.assign(this.attempt, { guess: null, acted: false, round: this.attempt.round + 1 });
    this.take(UNPLAYED);
  }

  slide({ place, value }) {
    const [sliders, clicks] = this.attempt.play;
    const moved = sliders.filter(([other]) => other !== place);
    if (value !== this.round.panel.outcome.sliders[place].value) moved.push([place, value]);
    this.take([moved.sort(([one], [other]) => one - other), clicks]);
  }

  click({ node, state }) {
    const [sliders, clicks] = this.attempt.play;
    const { film, canvas } = this.played;
    const finding = film.findings.find((each) => each.node === node);
    const isAgain = finding && stateOf(boxesOf(canvas).get(node), finding) === state;
    this.take([sliders, [...new Map(clicks).set(node, isAgain ? null : state)]]);
  }
}
