/* exported plain */
/** Turns iterators, maps and instances into the plain data that they hold. */
function plain(value, limit = Infinity) {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (Number.isInteger(value) && Math.abs(value) < 1e21) return plain(BigInt(value));
  if (Object(value) !== value) return value ?? null;
  if (value instanceof Set) return new Set(plain([...value]));
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
  if (Array.isArray(value) || ArrayBuffer.isView(value) || typeof value.next === "function") {
    const items = [];
    for (const item of value) if (items.push(plain(item)) === limit) break;
    return items;
  }
  const fields = Object.entries(value);
  if (value instanceof Date) fields.push(["text", value.toJSON()]);
  else if (value instanceof RegExp || value instanceof Error) fields.push(["text", String(value)]);
  else if (typeof value.toJSON === "function") fields.push(["json", value.toJSON()]);
  return Object.fromEntries(fields.map(([name, field]) => [name, plain(field)]));
}
