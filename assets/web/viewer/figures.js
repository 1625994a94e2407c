// Numbers in words, as bnapp/drawing/figures.py writes them for the app.

const MOST_EXTRA_DIGITS = 8;

function significant(value, digits) {
  const [mantissa, power] = value.toExponential(digits - 1).split("e").map(Number);
  return power < -4 || power >= digits ? `${mantissa}e${power}` : String(Number(value.toPrecision(digits)));
}

// To four digits, from a logarithm: the number may be far too small for a float.
export function fromLog(logarithm) {
  if (Math.abs(logarithm) < 700) return significant(Math.exp(logarithm), 4);
  const power = Math.floor(logarithm / Math.LN10);
  return `${significant(10 ** (logarithm / Math.LN10 - power), 4)}e${power}`;
}

export function utility(value, extraDigits = 0) {
  const rounded = Number(value.toFixed(11));
  if (Math.abs(value) < 1000 || Math.abs(value) >= 1e9) return significant(rounded, 4 + extraDigits);
  return rounded.toLocaleString("en", { minimumFractionDigits: extraDigits, maximumFractionDigits: extraDigits });
}

// With as few extra digits as make different values read differently.
export function utilities(values) {
  const distinct = new Set(values.map((value) => Number(value.toFixed(11)).toPrecision(10))).size;
  const written = (extra) => values.map((value) => utility(value, extra));
  let extra = 0;
  while (extra < MOST_EXTRA_DIGITS && new Set(written(extra)).size < distinct) extra += 1;
  return written(extra);
}
