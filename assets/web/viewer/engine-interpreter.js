// Runs a plan, as bncore/portability/program.py lays it out. It plans nothing itself.
//
// Forwards, the steps sum the product of all tables, which is P(evidence). Backwards, they give each
// tensor its gradient: the sum over everything else. A table times its gradient is the joint of its
// family and the findings (Darwiche 2003). Nothing is divided, so zeros are harmless.

// Above this P(evidence), underflow cannot have mattered. Below it, the work is repeated in logarithms.
const SAFE_PROBABILITY = 1e-100;
const COLUMN_CELLS = 256;

// `dot` sums the products of two tensors' cells, at these offsets from the starts `l` and `r`.
const SUM = {
  lift: (probability) => probability,
  lower: (value) => value,
  times: (one, other) => one * other,
  dot(left, l, leftTerms, right, r, rightTerms) {
    let total = 0;
    for (let term = 0; term < leftTerms.length; term++) total += left[l + leftTerms[term]] * right[r + rightTerms[term]];
    return total;
  },
};

const LOG_SUM = {
  lift: Math.log,
  lower: Math.exp,
  times: (one, other) => one + other,
  dot(left, l, leftTerms, right, r, rightTerms) {
    let total = -Infinity;
    for (let term = 0; term < leftTerms.length; term++) {
      const product = left[l + leftTerms[term]] + right[r + rightTerms[term]];
      if (product > -Infinity) total = Math.max(total, product) + Math.log1p(Math.exp(-Math.abs(total - product)));
    }
    return total;
  },
};

// Zeros and ones cannot underflow, and are far quicker than logarithms.
const POSSIBLE = {
  ...SUM,
  lift: Math.sign,
  dot: (left, l, leftTerms, right, r, rightTerms) => Math.sign(SUM.dot(left, l, leftTerms, right, r, rightTerms)),
};

const cellsOf = (scope, sizes) => scope.reduce((cells, variable) => cells * sizes[variable], 1);

// For each combination of the `walked` variables' states, its place in a tensor over `scope`.
export function offsets(walked, scope, sizes) {
  let places = Int32Array.of(0);
  for (const variable of walked) {
    const size = sizes[variable];
    const axis = scope.indexOf(variable);
    const stride = axis < 0 ? 0 : cellsOf(scope.slice(axis + 1), sizes);
    const longer = new Int32Array(places.length * size);
    for (let cell = 0; cell < longer.length; cell++) longer[cell] = places[Math.floor(cell / size)] + (cell % size) * stride;
    places = longer;
  }
  return places;
}

// The way through two tensors that leaves their product over `kept`. A cell of the result lies at a row
// and a column, so that two short lists of offsets stand for a long one; its terms are what is summed out.
function walkOf(kept, left, right, sizes) {
  const terms = [...new Set([...left, ...right])].filter((variable) => !kept.includes(variable));
  const rows = [...kept];
  const columns = [];
  while (rows.length && cellsOf(columns, sizes) < COLUMN_CELLS) columns.unshift(rows.pop());
  const through = (scope) => [rows, columns, terms].map((walked) => offsets(walked, scope, sizes));
  const [leftRows, leftColumns, leftTerms] = through(left);
  const [rightRows, rightColumns, rightTerms] = through(right);
  return { leftRows, leftColumns, leftTerms, rightRows, rightColumns, rightTerms };
}

function contract(out, left, right, walk, arithmetic) {
  const { leftRows, leftColumns, leftTerms, rightRows, rightColumns, rightTerms } = walk;
  let cell = 0;
  for (let row = 0; row < leftRows.length; row++) {
    for (let column = 0; column < leftColumns.length; column++) {
      const l = leftRows[row] + leftColumns[column];
      const r = rightRows[row] + rightColumns[column];
      // Named outright, the usual case is compiled into this loop.
      if (arithmetic === SUM) out[cell++] = SUM.dot(left, l, leftTerms, right, r, rightTerms);
      else out[cell++] = arithmetic.dot(left, l, leftTerms, right, r, rightTerms);
    }
  }
}

export class Interpreter {
  constructor(program) {
    const { sizes, families, tables, steps } = program;
    const scopes = [...families, [], ...steps.map(([, , kept]) => kept)];
    const allocate = (scope) => new Float64Array(cellsOf(scope, sizes));
    this.program = program;
    this.tables = tables.map((table) => Float64Array.from(table));
    this.values = scopes.map(allocate);
    this.gradients = scopes.map(allocate);
    this.steps = steps.map(([left, right, kept], number) => ({
      out: families.length + 1 + number,
      left,
      right,
      forwards: walkOf(kept, scopes[left], scopes[right], sizes),
      toLeft: walkOf(scopes[left], kept, scopes[right], sizes),
      toRight: walkOf(scopes[right], kept, scopes[left], sizes),
    }));
  }

  // Each node's probabilities and ln P(evidence); or nothing, if the findings are impossible.
  beliefs(findings) {
    const logEvidence = this.propagate(findings);
    if (logEvidence === -Infinity) return {};
    const beliefs = Array.from({ length: this.program.nodes }, (_, node) => this.belief(node));
    return { beliefs, logEvidence };
  }

  possible(findings) {
    return this.collect(findings, POSSIBLE) > 0;
  }

  // Returns ln P(evidence). Unless that is −∞, `joint` and `belief` then answer for these findings.
  propagate(findings) {
    const total = this.collect(findings, SUM);
    let logTotal = Math.log(total);
    if (total > SAFE_PROBABILITY) {
      this.distribute(1 / total);
    } else if (total > 0 || this.possible(findings)) {
      logTotal = this.collect(findings, LOG_SUM);
      this.distribute(-logTotal);
    }
    if (logTotal === -Infinity) return logTotal;
    // With no evidence it is exactly 0, where the sum would carry rounding.
    if (!findings.evidence.size) return 0;
    return [...findings.evidence.values()].reduce((sum, weights) => sum + Math.log(Math.max(...weights)), logTotal);
  }

  // P(the node and its parents | findings), laid out as its table is.
  joint(node) {
    const { times, lower } = this.arithmetic;
    const gradient = this.gradients[node];
    const joint = this.values[node].slice();
    for (let cell = 0; cell < joint.length; cell++) joint[cell] = lower(times(joint[cell], gradient[cell]));
    return joint;
  }

  belief(node) {
    const joint = this.joint(node);
    const belief = Array(this.program.sizes[node]).fill(0);
    for (let cell = 0; cell < joint.length; cell++) belief[cell % belief.length] += joint[cell];
    const total = belief.reduce((sum, share) => sum + share);
    return belief.map((share) => share / total);
  }

  enter({ evidence, forced }, { lift, times }) {
    const { sizes } = this.program;
    this.tables.forEach((table, variable) => {
      const leaf = this.values[variable];
      const size = sizes[variable];
      leaf.set(table);
      if (forced.has(variable)) leaf.forEach((_, cell) => (leaf[cell] = Number(cell % size === forced.get(variable))));
      if (lift !== SUM.lift) leaf.set(leaf.map(lift));
      if (!evidence.has(variable)) return;
      // Scaled so that the largest is 1, which keeps every tensor at most 1.
      const largest = Math.max(...evidence.get(variable)) || 1;
      const weights = Array.from(evidence.get(variable), (weight) => lift(weight / largest));
      leaf.forEach((value, cell) => (leaf[cell] = times(value, weights[cell % size])));
    });
    this.values[sizes.length][0] = lift(1);
  }

  collect(findings, arithmetic) {
    const { values } = this;
    this.arithmetic = arithmetic;
    this.enter(findings, arithmetic);
    for (const { out, left, right, forwards } of this.steps) contract(values[out], values[left], values[right], forwards, arithmetic);
    return values.at(-1)[0];
  }

  distribute(seed) {
    const { values, gradients, arithmetic } = this;
    gradients.at(-1)[0] = seed;
    for (const { out, left, right, toLeft, toRight } of this.steps.toReversed()) {
      contract(gradients[left], gradients[out], values[right], toLeft, arithmetic);
      contract(gradients[right], gradients[out], values[left], toRight, arithmetic);
    }
  }
}
