// The Lessons page with no server. It takes the server's place at the bridge, so the list, the text and
// the player are the app's own. See bnapp/features/lessons/static/page.py.

import { themeOf } from "../../canvas/theme.js";
import { acknowledge, connect } from "../../common/bridge.js";
import { button, el, iconButton } from "../../common/dom.js";
import { Refusal } from "../../viewer/findings.js";
import lessonList from "../lesson-list.js";
import lessonText from "../lesson.js";
import { Exhibit, mount } from "./exhibit.js";
import { unpooled } from "./pool.js";
import { Step } from "./step.js";

// As in bnapp/drawing/presenting.py.
const PRESENTING_SCALE = 1.4;
const MOTTO = "Guess, try it, and see why.";

class Page {
  handled = {};
  steps = new Map();
  presenting = false;
  problem = "";

  constructor({ lessons, plotly }) {
    this.lessons = lessons;
    this.back = button(lessons.length > 1 ? "← All lessons" : "← Overview", "", () => this.visit({ name: "" }));
    this.heading = el("h1");
    this.present = button("Present", "Larger type for a projector", () => this.switchPresenting(), { ariaPressed: false });
    this.notice = el("p.bn-notice.error", { role: "alert" });
    this.list = el("div");
    this.exhibit = new Exhibit(plotly);
    this.step = el("div.step");
    this.showList = mount(this.list, lessonList);
    this.showText = mount(this.step, lessonText);
    this.step.append(this.exhibit.element);
    const header = el("header", {}, this.back, this.heading, this.present, iconButton("◐", "Light or dark", () => this.switchTheme()));
    document.body.replaceChildren(header, el("main", {}, this.notice, this.list, this.step));

    // The bridge expects its answer after `send` has returned.
    connect("shell", { trigger: (batch) => queueMicrotask(() => this.handle(batch)) });
    addEventListener("hashchange", () => this.followAddress());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.show());
    this.followAddress();
  }

  get address() {
    if (this.lesson) return String(new URLSearchParams({ lesson: this.lesson.card.name, step: this.number + 1 }));
    return this.lessons.length > 1 ? "" : "lesson=";
  }

  get current() {
    if (!this.steps.has(this.address)) this.steps.set(this.address, new Step(this.lesson, this.number));
    return this.steps.get(this.address);
  }

  go({ name, number = 0 }) {
    const left = this.address;
    this.lesson = this.lessons.find(({ card }) => card.name === name);
    this.number = this.lesson && Math.min(Math.max(number, 0), this.lesson.steps.length - 1);
    this.problem = name && !this.lesson ? `There is no lesson "${name}" here.` : "";
    if (this.address === left) return;
    this.exhibit.clear();
    scrollTo(0, 0);
  }

  visit(place) {
    this.go(place);
    try {
      if (location.hash.slice(1) !== this.address) history.pushState(null, "", `${location.href.split("#")[0]}#${this.address}`);
    } catch {
      // A sandboxed frame may have no address of its own to change.
    }
    this.show();
  }

  // A page with one lesson opens on it.
  followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const name = asked.get("lesson") ?? (this.lessons.length > 1 ? "" : this.lessons[0].card.name);
    this.go({ name, number: (Number.parseInt(asked.get("step")) || 1) - 1 });
    this.show();
  }

  handle({ sender, operations }) {
    for (const [number, , { gesture, ...parameters }] of operations) {
      if (number <= (this.handled[sender] ?? 0)) continue;
      this.handled[sender] = number;
      this.take(gesture, parameters);
    }
    acknowledge(this);
    this.show();
  }

  take(gesture, parameters) {
    this.problem = "";
    try {
      if (gesture === "go") this.visit(parameters);
      else if (gesture === "start_over") this.steps.clear();
      else if (this.lesson) this.current[gesture]?.(parameters);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.problem = error.message;
    }
  }

  switchPresenting() {
    this.presenting = !this.presenting;
    this.present.ariaPressed = this.presenting;
    this.step.classList.toggle("presenting", this.presenting);
    document.documentElement.style.setProperty("--bn-type", this.scale);
    this.show();
  }

  get scale() {
    return this.presenting ? PRESENTING_SCALE : 1;
  }

  switchTheme() {
    document.documentElement.style.colorScheme = themeOf(document.body).dark ? "light" : "dark";
    this.show();
  }

  show() {
    const { lesson, lessons, problem, handled } = this;
    document.title = (lesson ?? (lessons.length === 1 && lessons[0])).card?.title ?? "Lessons";
    this.heading.replaceChildren(document.title, lesson ? "" : el("span", {}, MOTTO));
    this.back.hidden = !lesson;
    this.step.hidden = !lesson;
    this.list.hidden = Boolean(lesson);
    this.notice.hidden = Boolean(lesson) || !problem;
    this.notice.textContent = problem;
    if (!lesson) return this.showList({ cards: lessons.map(({ card }) => card), handled });
    const following = lessons[lessons.indexOf(lesson) + 1]?.card.name ?? "";
    this.showText({ ...this.current.panel, following, problem, handled, brief: this.presenting });
    this.exhibit.show(this.current.view, this);
  }
}

export default (entries) => new Page(unpooled(entries));
