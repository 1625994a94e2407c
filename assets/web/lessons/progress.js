// Which steps of which lessons have been done in this browser, and how far this tab is in each.

const PREFIX = "bnapp.done/";

// A step that is moved or retitled counts as a new one.
const keyOf = (lesson, number, title) => `${PREFIX}${lesson}/${number}/${title}`;

// Where storage is full or forbidden, progress lasts as long as the page.
const inThisPage = new Set();
function withStorage(use, kind = "localStorage") {
  try {
    return use(window[kind]);
  } catch {
    return null;
  }
}

export function markDone(lesson, number, title) {
  const key = keyOf(lesson, number, title);
  inThisPage.add(key);
  withStorage((storage) => storage.setItem(key, "1"));
}

export function doneSteps(lesson, titles) {
  const keys = titles.map((title, number) => keyOf(lesson, number, title));
  return keys.map((key) => inThisPage.has(key) || Boolean(withStorage((storage) => storage.getItem(key))));
}

// The guess, the sliders and the score outlast a reload, but another day begins with the question.
export function keepAttempt(lesson, number, title, attempt) {
  withStorage((storage) => storage.setItem(keyOf(lesson, number, title), JSON.stringify(attempt)), "sessionStorage");
}

export function keptAttempt(lesson, number, title) {
  return withStorage((storage) => JSON.parse(storage.getItem(keyOf(lesson, number, title))), "sessionStorage");
}

export function forget() {
  inThisPage.clear();
  for (const kind of ["localStorage", "sessionStorage"]) {
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
    }, kind);
  }
}
