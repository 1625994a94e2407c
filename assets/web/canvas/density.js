// Painting a continuous node's belief: its density on an axis, with its mean and sd.

const FOOT = 19;

// The part of a box that the curve fills.
export function plotOf(box, metrics) {
  const top = box.y - box.h / 2 + metrics.header + 2;
  return { left: box.x - box.w / 2 + 8, width: box.w - 16, top, height: box.h - metrics.header - FOOT - 4 };
}

export function roundToStep(value, step) {
  return Number((Math.round(value / step) * step).toPrecision(12));
}

export function valueAt(box, metrics, { axis: [low, high, step] }, x) {
  const { left, width } = plotOf(box, metrics);
  return roundToStep(low + (high - low) * Math.min(1, Math.max(0, (x - left) / width)), step);
}

function trace(context, { left, width, top, height }, heights) {
  context.beginPath();
  context.moveTo(left, top + height);
  heights.forEach((share, index) => context.lineTo(left + (width * (index + 0.5)) / heights.length, top + height * (1 - share)));
  context.lineTo(left + width, top + height);
}

export function paintDensity(context, box, look, theme, metrics) {
  const plot = plotOf(box, metrics);
  const { axis: [low, high], spikes, ends, mean, text } = look.density;
  const base = plot.top + plot.height;
  const xOf = (value) => plot.left + (plot.width * (value - low)) / (high - low);
  const line = (value, share, colour, width) => {
    context.fillStyle = colour;
    context.fillRect(xOf(value) - width / 2, base - plot.height * share, width, plot.height * share);
  };
  trace(context, plot, look.shown);
  context.fillStyle = look.stale ? theme.stale : theme.bar;
  context.fill();
  if (look.before?.some((share, index) => Math.abs(share - look.values[index]) > 0.1)) {
    trace(context, plot, look.before);
    Object.assign(context, { strokeStyle: theme.mark, lineWidth: 1 });
    context.stroke();
  }
  context.fillStyle = theme.border;
  context.fillRect(plot.left, base, plot.width, 1);
  for (const [value, mass] of spikes) line(value, Math.max(mass, 0.15), look.finding ? theme.text : theme.selected, 3);
  if (!look.finding) line(mean, 0.18, theme.text, 1.5);
  if (look.hoveredValue !== undefined) line(look.hoveredValue, 1, theme.selected, 1.2);
  if (!look.legible) return;
  let label = text;
  if (look.hoveredValue !== undefined) label = `= ${look.hoveredValue}`;
  else if (look.errors && !look.finding) label = `≈${text}`;
  Object.assign(context, { font: `${look.finding ? 700 : 400} 14px ${theme.font}`, textAlign: "center" });
  context.fillStyle = look.stale && !look.finding ? theme.faint : theme.text;
  context.fillText(label, box.x, base + 11, plot.width);
  const spare = (plot.width - context.measureText(label).width) / 2 - 3;
  Object.assign(context, { font: `11px ${theme.font}`, fillStyle: theme.faint });
  if (ends.some((end) => context.measureText(end).width > spare * 1.2)) return;
  ends.forEach((end, side) => {
    context.textAlign = side ? "right" : "left";
    context.fillText(end, plot.left + side * plot.width, base + 10, spare);
  });
}
