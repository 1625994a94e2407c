// Present enlarges type by --bn-type. This takes back as much of that as a text needs to fit its place.

const STEP = 0.05;

export const isTooWide = (element) => element.scrollWidth > element.clientWidth + 1;
export const isTooTall = (element) => element.scrollHeight > element.clientHeight + 1;

// Lowers --most-type on `element` until `overflows()` is false, but not below the usual size.
// Returns whether that was enough.
export function fitType(element, overflows) {
  element.style.removeProperty("--most-type");
  let size = Number(getComputedStyle(element).getPropertyValue("--bn-type"));
  while (overflows()) {
    if (size <= 1) return false;
    size = Math.max(1, size - STEP);
    element.style.setProperty("--most-type", size);
  }
  return true;
}

export function onResize(element, refit) {
  new ResizeObserver(refit).observe(element, { box: "border-box" });
  document.fonts.ready.then(refit);
}
