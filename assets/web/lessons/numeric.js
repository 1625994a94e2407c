// An answer that is typed as a number. It is read here, since a static page has no server to ask.

import { el } from "../common/dom.js";

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const THOUSANDS_BY_POINTS = /^[-+]?[1-9]\d{0,2}(\.\d{3})+,\d*$/;

// One reading, or two for such as 1,200.
function readings(digits) {
  const spellings = [digits.replace(",", ".")];
  if (THOUSANDS.test(digits)) spellings.push(digits.replaceAll(",", ""));
  if (THOUSANDS_BY_POINTS.test(digits)) spellings.push(digits.replaceAll(".", "").replace(",", "."));
  return spellings.filter((each) => DECIMAL.test(each)).map(Number);
}

const brief = (value, digits = 12) => String(Number(value.toPrecision(digits)));

// Gives `{ value }` or `{ fault }`. It takes 0.7, 0,7, 70% and 7/10; and 70, for a probability.
export function readNumber(text, isProbability) {
  const compact = text.replace(/[！-～]/g, (wide) => wide.normalize("NFKC")).replaceAll("−", "-").replace(/\s/g, "");
  const [, top, bottom, percent] = compact.match(/^([^/%]*)(?:\/([^/%]*))?(%)?$/) ?? [, ""];
  const numerators = readings(top);
  const denominators = readings(bottom ?? "1");
  let values = numerators.flatMap((numerator) => denominators.map((denominator) => numerator / denominator / (percent ? 100 : 1)));
  values = values.filter(Number.isFinite);
  if (!values.length) return { fault: "Type a number, such as 0.7 or 70%." };
  if (isProbability) {
    const mayLackSign = !percent && bottom === undefined;
    values = values.map((value) => (value > 1 && mayLackSign ? value / 100 : value)).filter((value) => value >= 0 && value <= 1);
    if (!values.length) return { fault: "A probability is from 0 to 1, or from 0% to 100%." };
  }
  if (values.length > 1) return { fault: `That could mean two numbers. Type ${brief(values[0])} or ${brief(values[1])}.` };
  return { value: values[0] };
}

export function isWithin(text, { value, tolerance, isProbability }) {
  // The edge counts, though in binary 0.72 - 0.7 is a little over 0.02.
  const slack = 1e-12 * Math.max(Math.abs(value), tolerance);
  return Math.abs(readNumber(text, isProbability).value - value) <= tolerance + slack;
}

export const toleranceOf = ({ tolerance, isProbability }) => (isProbability ? `${brief(100 * tolerance, 3)}%` : brief(tolerance, 3));

// Its `commit` reports the guess, and says whether to go on: a slip of the hand should cost no mark.
export function numberField({ isProbability }, typed, guess, act) {
  const placeholder = isProbability ? "Such as 0.7 or 70%" : "A number";
  const input = el("input", { value: typed, placeholder, maxLength: 40, autocomplete: "off", ariaLabel: "Your guess" });
  const reading = el("small", { ariaLive: "polite" });
  const field = el("label.number", {}, input, reading);
  const read = () => (input.value.trim() ? readNumber(input.value, isProbability) : {});
  input.oninput = () => {
    const { value, fault } = read();
    input.classList.remove("faulty");
    reading.textContent = fault ?? "\u00a0";
    if (value !== undefined) reading.textContent = `Read as ${isProbability ? `${brief(100 * value, 6)}%` : brief(value)}`;
  };
  field.commit = () => {
    const { fault } = read();
    input.classList.toggle("faulty", Boolean(fault));
    if (!fault) guess(input.value.trim());
    return !fault;
  };
  input.onchange = field.commit;
  input.onkeydown = ({ key }) => {
    if (key === "Enter" && input.value.trim()) act();
  };
  input.oninput();
  return field;
}
