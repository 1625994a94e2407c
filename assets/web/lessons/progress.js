// Which steps of which lessons have been done in this browser, with what answers, and how far
// this tab is in each.

const PREFIX = "bnapp.done/";

// A step that is moved or retitled counts as a new one.
export const keyOf = (lesson, number, title) => `${lesson}/${number}/${title}`;

// Where storage is full or forbidden, progress lasts as long as the page.
const inThisPage = new Map();
function withStorage(use, kind = "localStorage") {
  try {
    return use(window[kind]);
  } catch {
    return null;
  }
}

export function remember(key, value) {
  inThisPage.set(PREFIX + key, value);
  withStorage((storage) => storage.setItem(PREFIX + key, JSON.stringify(value)));
}

export const recall = (key) => withStorage((storage) => JSON.parse(storage.getItem(PREFIX + key))) ?? inThisPage.get(PREFIX + key);

export const markDone = (lesson, number, title) => remember(keyOf(lesson, number, title), 1);

export const doneSteps = (lesson, titles) => titles.map((title, number) => Boolean(recall(keyOf(lesson, number, title))));

// The guess, the sliders and the score outlast a reload, but another day begins with the question.
export function keepAttempt(lesson, number, title, attempt) {
  withStorage((storage) => storage.setItem(PREFIX + keyOf(lesson, number, title), JSON.stringify(attempt)), "sessionStorage");
}

export function keptAttempt(lesson, number, title) {
  return withStorage((storage) => JSON.parse(storage.getItem(PREFIX + keyOf(lesson, number, title))), "sessionStorage");
}

export function forget() {
  inThisPage.clear();
  for (const kind of ["localStorage", "sessionStorage"]) {
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
    }, kind);
  }
}
