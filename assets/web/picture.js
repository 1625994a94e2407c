// A graph to look at, with pan and zoom but no editing.

import { unpack } from "./bridge.js";
import { button, el, lasting } from "./dom.js";
import { Scene } from "./scene.js";
import { Tooltip, describeArc } from "./tooltip.js";

class Picture {
  largestFit = 1.1;

  constructor(parent) {
    const surface = el("div.surface");
    const fit = button("Fit", "Show the whole graph", () => this.scene.fit(), { className: "corner" });
    this.stage = el("div.stage", {}, surface, fit);
    this.root = parent.appendChild(el("div.canvas.picture", { view: this }, this.stage));
    this.scene = new Scene(surface, this);
    const tooltip = new Tooltip(this.stage);
    let pan = null;
    surface.addEventListener("pointerdown", (event) => {
      pan = this.scene.beginPan(event);
      surface.setPointerCapture(event.pointerId);
    });
    surface.addEventListener("lostpointercapture", () => (pan = null));
    surface.addEventListener("pointermove", (event) => {
      if (pan) return pan(event);
      if (!this.scene.graph) return;
      const box = this.scene.boxAt(this.scene.toGraph(event));
      const edge = !box && this.scene.edgeAt(event);
      tooltip.show(box ? box.name : edge && describeArc(edge.arc), this.scene.toStage(event));
    });
  }

  lookOf() {
    return {};
  }

  update(data) {
    this.root.style.height = `${data.height}px`;
    const graph = unpack(data.graph);
    if (!graph || graph === this.scene.graph) return;
    this.scene.show(graph, true);
    if (data.view !== this.viewKey) this.scene.fit();
    this.viewKey = data.view;
  }
}

export default lasting(Picture);
