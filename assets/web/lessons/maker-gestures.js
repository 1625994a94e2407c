// What the lesson maker's parts send to bnapp/features/lessons/maker.py.

import { send } from "../common/bridge.js";

// The step goes with each gesture, since a restarted server knows nothing of it.
export const editorOf = ({ name, number }) => (gesture, parameters) => send("make_lesson", { name, at: number, gesture, ...parameters });

let onScreen = null;

export function showStep(step) {
  onScreen = step;
}

export const editStep = (gesture, parameters) => editorOf(onScreen)(gesture, parameters);
