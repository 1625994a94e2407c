// A student's answers, and the file in which they are handed in. docs/file-format.md describes it.

import { el } from "../common/dom.js";
import { keyOf, recall, remember } from "./progress.js";

// By the lesson's title, since the pages of different teachers can share a name and a storage.
const answerKey = ({ title, titles }, number) => `answer/${keyOf(title, number, titles[number])}`;

// The first answer counts, since the right one has been seen after that. A question that the
// teacher has changed is a new one; the next of an endless quiz is not.
export function recordAnswer(step, given, isEndless) {
  const key = answerKey(step, step.number);
  const first = recall(key);
  const isSame = first?.question === given.question && first?.answer === given.answer;
  if (!first || !(isSame || isEndless)) remember(key, given);
}

function answersTo(lesson) {
  const steps = lesson.titles.map((title, number) => ({ title, ...recall(answerKey(lesson, number)) }));
  return { title: lesson.title, steps };
}

// It tells a second download from a second student of the same name.
function browserId() {
  if (!recall("browser")) remember("browser", crypto.getRandomValues(new Uint32Array(2)).join("-"));
  return recall("browser");
}

export class HandIn {
  constructor() {
    this.name = el("input", { required: true, pattern: ".*\\S.*", maxLength: 100, placeholder: "Your name", ariaLabel: "Your name" });
    this.about = el("small");
    const form = el("div.line", {}, this.name, el("button", { type: "button", onclick: () => this.download() }, "Download"));
    this.name.onkeydown = ({ key }) => {
      if (key === "Enter") this.download();
    };
    this.element = el("details.hand-in", { hidden: true }, el("summary", {}, "Download my answers"), form, this.about);
    this.element.ontoggle = () => (this.name.value ||= recall("student") ?? "");
  }

  // Each of the lessons has a `title` and its steps' `titles`.
  offer(lessons) {
    const isAnswered = (step) => "right" in step;
    this.lessons = lessons.map(answersTo).filter(({ steps }) => steps.some(isAnswered));
    const steps = this.lessons.flatMap((lesson) => lesson.steps);
    this.element.hidden = !steps.length;
    this.about.textContent = `${steps.filter(isAnswered).length} of ${steps.length} answered. Your first answer to each counts. `
      + "This is for practice, not for exams: the page holds the answers.";
  }

  download() {
    if (!this.name.reportValidity()) return;
    const student = this.name.value.trim();
    remember("student", student);
    const { lessons } = this;
    const file = { format: "bnapp-answers", version: 1, student, browser: browserId(), saved: new Date().toISOString(), lessons };
    const about = lessons.length === 1 ? lessons[0].title : "lessons";
    const stem = `${student} ${about}`.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "").toLowerCase().slice(0, 80);
    const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 1)], { type: "application/json" }));
    el("a", { href, download: `${stem}.answers.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
