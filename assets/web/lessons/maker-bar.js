// Above the lesson maker's canvas: which findings a click changes, and how.

import { button, el, lasting } from "../common/dom.js";
import { Section } from "../common/fields.js";
import { editStep, showStep } from "./maker-gestures.js";

class MakerBar {
  constructor(parent) {
    this.line = new Section("div.line.maker-bar");
    parent.append(this.line.element);
  }

  update({ name, number, isAfter, isForcing, offered }) {
    showStep({ name, number });
    const choice = (label, title, ariaPressed, change) =>
      button(label, title, () => editStep("look", { is_after: isAfter, is_forcing: isForcing, ...change }), { ariaPressed, ariaLabel: label });
    this.line.shape([isAfter, isForcing, offered], () => [
      el("span", {}, "Click states to set the findings"),
      el("div.group", {},
        choice("at the start", "What students see with the question", !isAfter, { is_after: false }),
        choice("after the button", "What students see once they have guessed", isAfter, { is_after: true })),
      el("div.group", {},
        choice("Observe", "A click observes a state", !isForcing, { is_forcing: false }),
        choice("do()", "A click forces a state", isForcing, { is_forcing: true })),
      offered && button("Use the open network", `Take “${offered}” from the Network page for this step, and for steps on a network of that name`, () => editStep("use_network")),
    ]);
  }
}

export default lasting(MakerBar);
