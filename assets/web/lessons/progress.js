// Which steps of which lessons have been done in this browser.

const PREFIX = "bnapp.done/";

// A step that is moved or retitled counts as a new one.
const keyOf = (lesson, number, title) => `${PREFIX}${lesson}/${number}/${title}`;

// Where storage is full or forbidden, progress lasts as long as the page.
const inThisPage = new Set();
function withStorage(use) {
  try {
    return use(localStorage);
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

export function forget() {
  inThisPage.clear();
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
  });
}
