// The mouse on the live canvas: clicks, drags, and the two ways to draw an arc.

import { paintArrow, paintHandle } from "./boxes.js";
import { contains } from "./scene.js";
import { Tooltip, describeArc } from "./tooltip.js";

const DRAG_PIXELS = 5;

function cursorOver({ box, state, onHandle }, edge, editable) {
  if (onHandle) return "crosshair";
  if (state >= 0 || edge) return "pointer";
  return box && editable ? "move" : "grab";
}

export class Gestures {
  press = null;
  hovered = null;
  hoveredState = -1;

  constructor(surface, scene, canvas) {
    Object.assign(this, { surface, scene, canvas });
    this.tooltip = new Tooltip(surface.parentElement);
    const handlers = { pointerdown: this.down, pointermove: this.move, pointerup: this.up, dblclick: this.doubleClick };
    for (const [type, handler] of Object.entries(handlers)) {
      surface.addEventListener(type, (event) => scene.graph && handler.call(this, event));
    }
    // The focus stays where a press has put it.
    surface.addEventListener("mousedown", (event) => event.preventDefault());
    surface.addEventListener("pointercancel", () => this.cancel());
    surface.addEventListener("pointerleave", () => this.press || this.hover(null, -1));
  }

  // The knob from which an arc is dragged, on the hovered or else the selected node.
  get handle() {
    const box = !this.canvas.presenting && this.scene.boxes.get(this.hovered ?? this.canvas.selected);
    const radius = 9 / Math.max(0.4, Math.min(1, this.scene.scale));
    return box && { box, radius, x: box.x + box.w / 2 + radius * 0.4, y: box.y + box.h / 2 + radius * 0.2 };
  }

  targetAt(event) {
    const point = this.scene.toGraph(event);
    const handle = this.handle;
    if (handle && Math.hypot(point.x - handle.x, point.y - handle.y) <= handle.radius * 1.1) {
      return { point, box: handle.box, state: -1, onHandle: true };
    }
    const box = this.scene.boxAt(point);
    return { point, box, state: box ? this.scene.stateAt(box, point) : -1 };
  }

  hover(name, state) {
    if (name === this.hovered && state === this.hoveredState) return;
    Object.assign(this, { hovered: name, hoveredState: state });
    this.scene.redraw();
  }

  down(event) {
    // A second finger means a pinch, which vis-network handles.
    if (!event.isPrimary || event.button !== 0) return this.cancel();
    this.canvas.keys.takeFocus(false);
    const target = this.targetAt(event);
    const origin = target.box && { x: target.box.x, y: target.box.y };
    this.press = { ...target, name: target.box?.name, origin, event, pan: this.scene.beginPan(event) };
    this.surface.setPointerCapture(event.pointerId);
  }

  move(event) {
    const press = this.press;
    if (!press) return this.look(event);
    const distance = Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY);
    if (!press.dragging && distance < DRAG_PIXELS) return;
    press.dragging = true;
    // With the whole graph in view, a finger is about to scroll the page around it.
    if (!this.canvas.editable && event.pointerType === "touch" && this.scene.fitted) return;
    if (!press.box || !this.canvas.editable) return press.pan(event);
    press.pointer = this.scene.toGraph(event);
    // From the knob, an arc may come back to its own node, well inside the box.
    const home = press.onHandle && contains(press.box, press.pointer, -12);
    press.over = home ? press.name : this.scene.boxAt(press.pointer, press.name)?.name;
    // Over another node, a dragged node goes home and the drag turns into an arc.
    const stays = press.onHandle || press.over;
    const shift = (axis) => press.origin[axis] + (stays ? 0 : press.pointer[axis] - press.point[axis]);
    this.put(press.name, { x: shift("x"), y: shift("y") });
  }

  put(name, position) {
    const box = this.scene.boxes.get(name);
    if (box) {
      Object.assign(box, position);
      this.scene.place(box);
    }
    this.scene.redraw();
  }

  look(event) {
    const { point, box, state, onHandle } = this.targetAt(event);
    const last = this.scene.boxes.get(this.hovered);
    // The knob stays while the pointer crosses the gap to it.
    const near = last && contains(last, point, 2 * (this.handle?.radius ?? 0)) ? last.name : null;
    this.pointer = point;
    this.hover(box?.name ?? near, state);
    if (state >= 0 && !box.states.length) this.scene.redraw();
    const edge = !box && this.scene.edgeAt(event);
    this.surface.style.cursor = cursorOver({ box, state, onHandle }, edge, this.canvas.editable);
    const text = onHandle ? "Drag to another node to draw an arc" : box && this.canvas.describe(box, state);
    this.tooltip.show(text || (edge && describeArc(edge.arc)), this.scene.toStage(event));
  }

  up(event) {
    if (!this.press) return;
    this.move(event);
    const { name, box, state, point, dragging, onHandle, over } = this.press;
    this.press = null;
    if (!dragging) {
      // A finger cannot aim at such small rows. Selecting the node brings them up on a card.
      const isTooFine = !this.canvas.editable && event.pointerType === "touch" && !this.scene.statesAreLegible;
      if (box && isTooFine) this.canvas.select(name);
      else if (state >= 0 && !box.states.length) this.canvas.clickValue(box, point);
      // Painting now would only hold the click back.
      else if (state >= 0) return this.canvas.clickState(name, box.states[state]);
      else this.canvas.select(name ?? null, box ? null : this.scene.edgeAt(event));
    } else if (over) {
      this.canvas.addArc(name, over, event.shiftKey);
    } else if (box && this.canvas.editable && !onHandle && this.scene.boxes.has(name)) {
      this.canvas.moveNode(this.scene.boxes.get(name));
    }
    this.scene.redraw();
  }

  cancel() {
    if (this.press?.box) this.put(this.press.name, this.press.origin);
    this.press = null;
  }

  doubleClick(event) {
    const { point, box, state } = this.targetAt(event);
    if (!box && !this.canvas.editable) this.scene.fit();
    else if (!box) this.canvas.addNode(point);
    else if (state < 0) this.canvas.rename(box.name, this.scene.locate(box.name));
  }

  paint(context) {
    const { press, scene } = this;
    if (press?.pointer && (press.onHandle || press.over)) {
      paintArrow(context, press.origin, press.pointer, scene.theme.selected, scene.scale);
    } else if (!press?.dragging && this.handle) {
      paintHandle(context, this.handle, scene.theme);
    }
  }
}
