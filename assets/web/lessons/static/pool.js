// Undoes bnapp/features/lessons/static/pool.py. Equal parts become one object, so none may be changed.

export function unpooled(entries) {
  const values = [];
  const resolved = (part) => (Array.isArray(part) ? values[part[0]] : part);
  for (const entry of entries) {
    if (Array.isArray(entry)) values.push(entry.map(resolved));
    else values.push(Object.fromEntries(Object.entries(entry).map(([key, part]) => [key, resolved(part)])));
  }
  return values.at(-1);
}
