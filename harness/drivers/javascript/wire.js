// The driver's half of the wire encoding. A type comes as its name, followed by the types that it holds.
/* exported decode, encode, textOf, utf8 */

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

class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.position = 0;
  }

  /** Returns where they start. */
  skip(length) {
    return (this.position += length) - length;
  }

  count() {
    return this.view.getUint32(this.skip(4), true);
  }

  repeat(read) {
    const items = [];
    for (let left = this.count(); left > 0; left--) items.push(read());
    return items;
  }

  value(of) {
    switch (of[0]) {
      case "bool":
        return this.bytes[this.skip(1)] === 1;
      case "int":
        return this.count() + this.view.getInt32(this.skip(4), true) * TWO_TO_THE_32;
      case "float":
        return this.view.getFloat64(this.skip(8), true);
      case "string":
        return textOf(this.bytes.subarray(this.skip(this.count()), this.position));
      case "option":
        return this.value(["bool"]) ? this.value(of[1]) : null;
      case "list":
        return this.repeat(() => this.value(of[1]));
      case "tuple":
        return of.slice(1).map((field) => this.value(field));
      default:
        return Object.fromEntries(this.repeat(() => [this.value(["string"]), this.value(of[1])]));
    }
  }
}

function isOfType(value, of) {
  switch (of[0]) {
    case "bool":
      return typeof value === "boolean";
    case "int":
      return Number.isInteger(value) && Math.abs(value) < 2 ** 63;
    case "float":
      return typeof value === "number";
    case "string":
      return typeof value === "string";
    case "list":
      return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
    case "tuple":
      return Array.isArray(value) && value.length === of.length - 1;
    case "map":
      return value instanceof Map || [Object.prototype, null].includes(Object.getPrototypeOf(value));
    default:
      return true;
  }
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

  number(setter, length, number) {
    const start = this.reserve(length);
    this.view[setter](start, number, true);
  }

  count(count) {
    this.number("setUint32", 4, count);
  }

  value(value, of) {
    if (!isOfType(value, of)) throw new TypeError(of[0]);
    switch (of[0]) {
      case "bool":
        return this.number("setUint8", 1, Number(value));
      case "int":
        return this.number("setBigInt64", 8, BigInt(value));
      case "float":
        return this.number("setFloat64", 8, value);
      case "string": {
        const bytes = utf8(value);
        this.count(bytes.length);
        const start = this.reserve(bytes.length);
        return this.bytes.set(bytes, start);
      }
      case "option":
        this.value(value !== null, ["bool"]);
        return value === null || this.value(value, of[1]);
      case "list":
        this.count(value.length);
        // Not `forEach`, which skips holes.
        for (let index = 0; index < value.length; index++) this.value(value[index], of[1]);
        return;
      case "tuple":
        return of.slice(1).forEach((field, index) => this.value(value[index], field));
      default: {
        const entries = value instanceof Map ? [...value] : Object.entries(value);
        return this.value(entries, ["list", ["tuple", ["string"], of[1]]]);
      }
    }
  }
}

const writer = new Writer();

function decode(bytes, of) {
  return new Reader(bytes).value(of);
}

/** Throws on a value of another type. The bytes are good until the next call. */
function encode(value, of) {
  writer.position = 0;
  writer.value(value, of);
  return writer.bytes.subarray(0, writer.position);
}
