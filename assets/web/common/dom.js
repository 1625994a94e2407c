// Building elements. Text always goes in as text nodes, never as markup.

// In an exported page, the file's text stands in place of its URL: see bnapp/export/scripts.py.
export async function stylesheet(source) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(source instanceof URL ? await (await fetch(source)).text() : source);
  return sheet;
}

export const commonStyle = await stylesheet(new URL("components.css", import.meta.url));

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  Object.assign(element, properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function button(label, title, onclick, properties = {}) {
  return el("button", { type: "button", title, onclick, ...properties }, label);
}

export function iconButton(symbol, title, onclick, properties = {}) {
  return button(symbol, title, onclick, { ariaLabel: title, className: "icon", ...properties });
}

// Streamlit calls a component's function on every change of data. This keeps one view per mount.
export function lasting(View, ...styles) {
  const views = new WeakMap();
  return ({ parentElement, data }) => {
    if (!parentElement.isConnected) return;
    if (!views.has(parentElement)) {
      parentElement.adoptedStyleSheets = [commonStyle, ...styles];
      views.set(parentElement, new View(parentElement));
    }
    views.get(parentElement).update(data);
  };
}
