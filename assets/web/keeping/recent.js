// The list of work that this browser has kept, in the Open menu.

import { send } from "../common/bridge.js";
import { button, el, iconButton, lasting } from "../common/dom.js";
import { workElsewhere } from "./ports.js";
import * as store from "./store.js";

class Recent {
  constructor(parent) {
    this.root = parent.appendChild(el("div.recent"));
  }

  async update() {
    const all = await store.list().catch(() => []);
    const entries = all.filter(({ key }) => key !== store.currentKey());
    const isLasting = await navigator.storage?.persisted?.();
    const caution = entries.length && !isLasting ? "The browser may clear this when it is short of room, so save what matters." : "";
    const remarks = [caution, workElsewhere()].filter(Boolean);
    this.root.replaceChildren(
      entries.length ? el("h4", {}, "Kept in this browser") : "",
      ...entries.map((entry) => this.row(entry)),
      ...remarks.map((text) => el("small", {}, text)),
    );
  }

  row(entry) {
    const { title, summary } = entry.record;
    const when = new Date(entry.savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
    const open = async () => send("open_saved", await store.load(entry));
    const forget = async () => {
      if (confirm(`Delete “${title}” from this browser? This cannot be undone.`)) {
        await store.remove(entry.key);
        this.update();
      }
    };
    const label = [el("b", {}, title), el("small", {}, `${summary} · ${when}`)];
    return el("div.line", {}, button(label, "Open", open), iconButton("✕", `Delete ${title}`, forget));
  }
}

export default lasting(Recent);
