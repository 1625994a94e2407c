// The buttons and the slider under the player's picture.

import { button, el, iconButton } from "../common/dom.js";

const SPEEDS = [0.5, 1, 2, 4];

export class Controls {
  constructor(player) {
    this.player = player;
    this.toggle = button("Play", "Play or pause (Space)", () => player.togglePlaying(), { className: "play" });
    this.slider = el("input.scrub", { type: "range", min: 0, ariaLabel: "Step", oninput: () => this.jump(this.slider.valueAsNumber) });
    this.count = el("span.count");
    this.chapters = el("div.group");
    this.speeds = el("select", { ariaLabel: "Speed" }, SPEEDS.map((value) => el("option", { value, selected: value === 1 }, `${value}×`)));
    this.element = el(
      "div.controls", {},
      this.toggle,
      el("div.group", {},
        iconButton("«", "First step", () => this.jump(0)),
        button("Back", "Previous step (←)", () => player.step(-1)),
        button("Step", "Next step (→)", () => player.step(1)),
        iconButton("»", "Last step", () => this.jump(Infinity)),
      ),
      this.slider, this.count, this.chapters, this.speeds,
    );
  }

  jump(index) {
    this.player.pause();
    this.player.go(index);
  }

  get speed() {
    return Number(this.speeds.value);
  }

  load(frames) {
    this.element.hidden = frames.length < 2;
    this.slider.max = frames.length - 1;
    const titles = [...new Set(frames.map(({ chapter }) => chapter))].filter(Boolean);
    this.chapters.replaceChildren(
      ...titles.map((title) => button(title, `Go to: ${title}`, () => this.jump(frames.findIndex(({ chapter }) => chapter === title)))),
    );
  }

  update() {
    const { index, film, playing } = this.player;
    this.toggle.textContent = playing ? "Pause" : "Play";
    this.slider.value = index;
    this.count.textContent = `${index + 1} / ${film.frames.length}`;
    for (const each of this.chapters.children) each.ariaPressed = each.textContent === film.frames[index]?.chapter;
  }
}
