// A description makes sense however little of it there is, so it is sent as it is typed. A reload
// can still come before the server's answer, so the tab keeps the newest text and sends it again.

import { send } from "../common/bridge.js";
import { field } from "../common/fields.js";

const KEY = "bnapp.description";

let typing = null;
let interrupted = null;
let documentId = null;

// A browser may refuse storage. The keeper says so, and the editor must work all the same.
function withStorage(use) {
  try {
    use(sessionStorage);
  } catch (error) {
    console.warn(error);
  }
}

withStorage((storage) => {
  interrupted = JSON.parse(storage.getItem(KEY));
  storage.removeItem(KEY);
});
addEventListener("beforeunload", () => withStorage((storage) => storage.setItem(KEY, JSON.stringify(typing))));

// `operationFor(text)` returns the operation's name and its parameters.
export function descriptionField(properties, operationFor) {
  const textarea = field("textarea", properties, (text) => {
    typing = { documentId, operation: operationFor(text) };
    return send(...typing.operation);
  });
  textarea.addEventListener("input", textarea.commit);
  textarea.addEventListener("blur", () => (typing = null));
  return textarea;
}

export function resumeDescription(shownId) {
  documentId = shownId;
  if (interrupted?.documentId !== shownId) return;
  send(...interrupted.operation);
  interrupted = null;
}
