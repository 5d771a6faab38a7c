// The driver's half of the wire encoding. A type comes as its name, followed by the types that it holds.
/* exported Reader, Writer, typeOf, utf8 */

// A lone surrogate has no UTF-8, so it travels as a private-use character and stays an answer that can be voted on.
const LONE_SURROGATE = /[\ud800-\udfff]/gu;
const STAND_IN_OFFSET = 0x10f800 - 0xd800;
const TWO_TO_THE_32 = 2 ** 32;

// QuickJS has no TextDecoder or TextEncoder. These two are kept, since a version may take their names for variables.
const [toPercents, fromPercents] = [escape, unescape];

function textOf(bytes) {
  let latin1 = "";
  for (let start = 0; start < bytes.length; start += 4096) {
    latin1 += String.fromCharCode.apply(null, bytes.subarray(start, start + 4096));
  }
  return decodeURIComponent(toPercents(latin1));
}

function utf8(text) {
  const standIn = (unit) => String.fromCodePoint(unit.charCodeAt(0) + STAND_IN_OFFSET);
  const latin1 = fromPercents(encodeURIComponent(text.isWellFormed() ? text : text.replace(LONE_SURROGATE, standIn)));
  const bytes = new Uint8Array(latin1.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = latin1.charCodeAt(index);
  return bytes;
}

/** Takes one type off the front. Each comes as its name and the number of types that it holds, and then those. */
function typeOf(words) {
  const [name, held] = words.splice(0, 2);
  return [name, ...Array.from({ length: Number(held) }, () => typeOf(words))];
}

class Reader {
  /** Goes on from `position` in these bytes. */
  open(bytes, position) {
    if (bytes !== this.bytes) this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.bytes = bytes;
    this.position = position;
  }

  /** Returns where they start. */
  skip(length) {
    return (this.position += length) - length;
  }

  count() {
    return this.view.getUint32(this.skip(4), true);
  }

  /** A function that reads the next value of this type. */
  of([name, ...held]) {
    const inner = held.map((type) => this.of(type));
    const [item] = inner;
    switch (name) {
      case "bool":
        return () => this.bytes[this.skip(1)] === 1;
      case "int":
        return () => {
          const start = this.skip(8);
          return this.view.getUint32(start, true) + this.view.getInt32(start + 4, true) * TWO_TO_THE_32;
        };
      case "float":
        return () => this.view.getFloat64(this.skip(8), true);
      case "string":
        return () => textOf(this.bytes.subarray(this.skip(this.count()), this.position));
      case "option":
        return () => (this.bytes[this.skip(1)] === 1 ? item() : null);
      case "list":
        return () => {
          const items = [];
          for (let left = this.count(); left > 0; left--) items.push(item());
          return items;
        };
      case "tuple":
        return inner.length === 2 ? () => [item(), inner[1]()] : () => inner.map((field) => field());
      default: {
        const entries = this.of(["list", ["tuple", ["string"], held[0]]]);
        return () => Object.fromEntries(entries());
      }
    }
  }
}

function insist(isOfType) {
  if (!isOfType) throw new TypeError("a value of another type");
}

class Writer {
  constructor() {
    this.bytes = new Uint8Array(1024);
    this.view = new DataView(this.bytes.buffer);
    this.position = 0;
  }

  /** Returns where they start. The bytes and the view may be new ones afterwards. */
  reserve(length) {
    if (this.position + length > this.bytes.length) {
      const larger = new Uint8Array(2 * (this.position + length));
      larger.set(this.bytes);
      [this.bytes, this.view] = [larger, new DataView(larger.buffer)];
    }
    return (this.position += length) - length;
  }

  flag(flag) {
    const start = this.reserve(1);
    this.bytes[start] = Number(flag);
  }

  count(count) {
    const start = this.reserve(4);
    this.view.setUint32(start, count, true);
  }

  raw(bytes) {
    const start = this.reserve(bytes.length);
    this.bytes.set(bytes, start);
  }

  /** A function that writes a value of this type, and throws on one of another. */
  of([name, ...held]) {
    const inner = held.map((type) => this.of(type));
    const [item] = inner;
    switch (name) {
      case "bool":
        return (value) => {
          insist(typeof value === "boolean");
          this.flag(value);
        };
      case "int":
        return (value) => {
          insist(Number.isInteger(value) && Math.abs(value) < 2 ** 63);
          const start = this.reserve(8);
          this.view.setUint32(start, value, true);
          this.view.setInt32(start + 4, Math.floor(value / TWO_TO_THE_32), true);
        };
      case "float":
        return (value) => {
          insist(typeof value === "number");
          const start = this.reserve(8);
          this.view.setFloat64(start, value, true);
        };
      case "string":
        return (value) => {
          insist(typeof value === "string");
          const bytes = utf8(value);
          this.count(bytes.length);
          this.raw(bytes);
        };
      case "option":
        return (value) => {
          this.flag(value !== null);
          if (value !== null) item(value);
        };
      case "list":
        return (value) => {
          insist(Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value));
          this.count(value.length);
          // Not `forEach`, which skips holes.
          for (let index = 0; index < value.length; index++) item(value[index]);
        };
      case "tuple":
        return (value) => {
          insist(Array.isArray(value) && value.length === inner.length);
          for (let index = 0; index < inner.length; index++) inner[index](value[index]);
        };
      default: {
        const entries = this.of(["list", ["tuple", ["string"], held[0]]]);
        return (value) => {
          insist(value instanceof Map || [Object.prototype, null].includes(Object.getPrototypeOf(value)));
          entries(value instanceof Map ? [...value] : Object.entries(value));
        };
      }
    }
  }
}
