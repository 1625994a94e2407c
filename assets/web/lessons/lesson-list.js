// The lessons, as cards.

import { send } from "../common/bridge.js";
import { button, el, lasting } from "../common/dom.js";
import { HandIn } from "./answers.js";
import { doneSteps, forget } from "./progress.js";

class LessonList {
  constructor(parent) {
    this.root = parent.appendChild(el("div.cards"));
    this.handIn = new HandIn();
    parent.append(this.handIn.element);
    const startOver = () => {
      forget();
      send("lesson", { gesture: "start_over" });
      this.update(this.data);
    };
    this.reset = parent.appendChild(button("Forget my progress", "Mark every step as not done, and forget your answers", startOver, { className: "forget" }));
  }

  update(data) {
    this.data = data;
    this.handIn.offer(data.cards);
    const cards = data.cards.map((card) => ({ ...card, done: doneSteps(card.name, card.titles) }));
    const signature = JSON.stringify(cards);
    if (signature === this.signature) return;
    this.signature = signature;
    this.reset.hidden = !cards.some(({ done }) => done.includes(true));
    this.root.replaceChildren(
      ...cards.map(({ name, title, summary, done }, index) => {
        const taken = done.filter(Boolean).length;
        let progress = `${done.length} steps`;
        if (taken === done.length) progress = "✓ Done";
        else if (taken) progress = `${taken} of ${progress} done. Go on with step ${done.indexOf(false) + 1}`;
        const number = Math.max(done.indexOf(false), 0);
        return el("button", { type: "button", onclick: () => send("lesson", { gesture: "go", name, number }) },
          el("b", {}, `${index + 1}. ${title}`), el("span", {}, summary), el("small", {}, progress));
      }),
    );
  }
}

export default lasting(LessonList);
