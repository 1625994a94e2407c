// The lessons, as cards.

import { send } from "./bridge.js";
import { el, lasting } from "./dom.js";

class LessonList {
  constructor(parent) {
    this.root = parent.appendChild(el("div.cards"));
  }

  update({ cards }) {
    const signature = JSON.stringify(cards);
    if (signature === this.signature) return;
    this.signature = signature;
    this.root.replaceChildren(
      ...cards.map(({ name, title, summary, done }, index) => {
        const taken = done.filter(Boolean).length;
        const progress = taken === done.length ? "✓ Done" : `${taken ? `${taken} of ` : ""}${done.length} steps`;
        return el("button", { type: "button", onclick: () => send("lesson", { gesture: "go", name }) },
          el("b", {}, `${index + 1}. ${title}`), el("span", {}, summary), el("small", {}, progress));
      }),
    );
  }
}

export default lasting(LessonList);
