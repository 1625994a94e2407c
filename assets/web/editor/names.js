// Nodes and states go by their names, but a new name takes a moment to reach the server. So the
// editor holds each by a handle, whose `name` is the one that the next operation must use.

import { isPending } from "../common/bridge.js";

let lastId = 0;

export class Names {
  handles = [];

  // Take the server's names. Those that were known keep their handles.
  update(names, data) {
    const known = new Map();
    for (const handle of this.handles) {
      const unanswered = handle.renames.find(({ number }) => isPending(number, data));
      known.set(unanswered?.from ?? handle.name, handle);
    }
    this.handles = names.map((name) => known.get(name) ?? { id: ++lastId, name, renames: [] });
    this.byName = new Map(names.map((name, index) => [name, this.handles[index]]));
  }

  // For a name in the latest data.
  get(name) {
    return this.byName.get(name);
  }

  // `number` is that of the operation. A name that is empty or taken will be refused.
  rename(handle, text, number) {
    const name = text.trim();
    if (name && !this.handles.some((each) => each.name === name)) {
      handle.renames.push({ from: handle.name, number });
      handle.name = name;
    }
    return number;
  }
}
