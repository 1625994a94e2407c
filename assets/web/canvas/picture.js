// A graph to look at, with pan and zoom but no editing.

import { unpack } from "../common/bridge.js";
import { button, el, lasting } from "../common/dom.js";
import { Scene } from "./scene.js";
import { Tooltip, describeArc } from "./tooltip.js";

const CLICK_SLACK = 5;

export class Picture {
  largestFit = 1.1;

  constructor(parent) {
    const surface = el("div.surface");
    this.corner = el("div.line.corner", {}, button("Fit", "Show the whole graph", () => this.fit()));
    this.stage = el("div.stage", {}, surface, this.corner);
    this.root = parent.appendChild(el("div.canvas.picture", { view: this }, this.stage));
    this.scene = new Scene(surface, this);
    const tooltip = new Tooltip(this.stage);
    let press = null;
    surface.addEventListener("pointerdown", (event) => {
      press = { start: event, pan: this.scene.beginPan(event), moved: false };
      surface.setPointerCapture(event.pointerId);
    });
    surface.addEventListener("pointerup", (event) => press && !press.moved && this.click?.(this.scene.toGraph(event)));
    surface.addEventListener("lostpointercapture", () => (press = null));
    surface.addEventListener("pointermove", (event) => {
      if (press) {
        press.moved ||= Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY) > CLICK_SLACK;
        return press.moved && press.pan(event);
      }
      if (!this.scene.graph) return;
      const box = this.scene.boxAt(this.scene.toGraph(event));
      const edge = !box && this.scene.edgeAt(event);
      surface.style.cursor = box && this.clickable ? "pointer" : "";
      tooltip.show(box ? this.describe(box) : edge && this.describeEdge(edge), this.scene.toStage(event));
    });
  }

  fit() {
    this.scene.fit();
  }

  lookOf({ name }) {
    return { target: name === this.target };
  }

  describe(box) {
    return box.lines?.join("\n") ?? box.name;
  }

  describeEdge({ arc }) {
    return describeArc(arc);
  }

  update(data) {
    this.root.style.height = `${data.height}px`;
    this.target = data.target;
    const graph = unpack(data.graph);
    if (!graph || graph === this.scene.graph) return;
    this.scene.show(graph, true);
    if (data.view !== this.viewKey) this.scene.fit();
    this.viewKey = data.view;
  }
}

export default lasting(Picture);
