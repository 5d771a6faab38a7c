// The driver's half of the encoding in which a value describes itself. harness/core/src/value/tag.rs has the tags.
/* global utf8 */
/* exported DescribedReader, DescribedWriter, Incomparable, TooLong, TAG */

const TAG = Object.fromEntries(
  `NULL FALSE TRUE INT BIG_INT FLOAT COMPLEX STRING BYTES LIST TUPLE SET MAP RECORD MEMBER ITERATOR OMITTED RAISED
   WITH_EFFECTS CONTAINED`
    .split(/\s+/)
    .map((name, tag) => [name, tag]),
);
const MAX_DEPTH = 100;
const MAX_BYTES = 16 << 20;
// JavaScript itself shows a whole number as an integer up to here.
const LARGEST_SHOWN_WHOLE = 1e21;

// As in harness/exec/src/language/callbacks.rs.
const CALLBACK_TYPE = "Callable";
const CALLBACKS = {
  identity: (first) => first,
  is_odd: (first) => [...String(first)].reduce((sum, character) => sum + character.codePointAt(0), 0) % 2 === 1,
  length: (first) => [...String(first)].length,
  text: (first) => String(first),
};

/** The value can't be sent. The message goes on from the words "its answer". */
class Incomparable extends Error {}

class TooLong extends Error {}

class DescribedReader {
  constructor(reader) {
    this.reader = reader;
    [this.int, this.float, this.text] = ["int", "float", "string"].map((name) => reader.of([name]));
  }

  tag() {
    return this.reader.bytes[this.reader.skip(1)];
  }

  many(readOne) {
    return Array.from({ length: this.reader.count() }, readOne);
  }

  entries() {
    return this.many(() => [this.read(), this.read()]);
  }

  /** An argument that the call leaves out is `undefined`. */
  read() {
    const tag = this.tag();
    switch (tag) {
      case TAG.NULL:
        return null;
      case TAG.FALSE:
      case TAG.TRUE:
        return tag === TAG.TRUE;
      case TAG.INT:
        return this.int();
      case TAG.BIG_INT: {
        const digits = this.text();
        return digits.startsWith("-") ? -BigInt(`0x${digits.slice(1)}`) : BigInt(`0x${digits}`);
      }
      case TAG.FLOAT:
        return this.float();
      case TAG.STRING:
        return this.text();
      case TAG.BYTES:
        return Uint8Array.from(this.many(() => this.tag()));
      case TAG.LIST:
      case TAG.TUPLE:
        return this.many(() => this.read());
      case TAG.SET:
        return new Set(this.many(() => this.read()));
      case TAG.MAP:
        return Object.fromEntries(this.entries());
      case TAG.RECORD: {
        const name = this.text();
        const fields = Object.fromEntries(this.many(() => [this.text(), this.read()]));
        return name === "Date" && "epoch_ms" in fields ? new Date(fields.epoch_ms) : fields;
      }
      case TAG.MEMBER:
        return this.text() === CALLBACK_TYPE ? CALLBACKS[this.text()] : this.text();
      case TAG.CONTAINED:
        return this.contained(this.text());
      default:
        return undefined;
    }
  }

  contained(container) {
    const isAMap = this.reader.bytes[this.reader.position] === TAG.MAP;
    if (container === "map" && isAMap) {
      this.tag();
      return new Map(this.entries());
    }
    const content = this.read();
    return container === "iterator" ? content.values() : content;
  }
}

class DescribedWriter {
  /** It takes `maxItems` from an iterator. With none allowed, it refuses iterators, and `undefined` too. */
  constructor(writer, maxItems) {
    Object.assign(this, { writer, maxItems, path: [] });
    [this.int, this.float] = ["int", "float"].map((name) => writer.of([name]));
  }

  tag(tag) {
    const start = this.writer.reserve(1);
    if (start > MAX_BYTES) throw new TooLong();
    this.writer.bytes[start] = tag;
  }

  text(text) {
    const bytes = utf8(text);
    this.writer.count(bytes.length);
    this.writer.raw(bytes);
  }

  texts(tag, ...texts) {
    this.tag(tag);
    for (const text of texts) this.text(text);
  }

  fields(entries) {
    this.writer.count(entries.length);
    for (const [name, field] of entries) {
      this.text(name);
      this.write(field);
    }
  }

  items(tag, items) {
    this.tag(tag);
    this.writer.count(items.length);
    // Not `forEach`, which skips holes.
    for (let index = 0; index < items.length; index++) this.write(items[index]);
  }

  write(value) {
    if (value === null || (value === undefined && this.maxItems > 0)) return this.tag(TAG.NULL);
    switch (typeof value) {
      case "boolean":
        return this.tag(value ? TAG.TRUE : TAG.FALSE);
      case "number":
        return this.number(value);
      case "bigint":
        return this.texts(TAG.BIG_INT, value.toString(16));
      case "string":
        return this.texts(TAG.STRING, value);
      case "object":
        this.enter(value);
        this.object(value);
        return this.path.pop();
      default:
        throw new Incomparable(`holds a value of type ${typeof value}, which is no data`);
    }
  }

  number(number) {
    const isWhole = Number.isInteger(number) && Math.abs(number) < LARGEST_SHOWN_WHOLE;
    if (isWhole && !Number.isSafeInteger(number)) return this.write(BigInt(number));
    this.tag(isWhole ? TAG.INT : TAG.FLOAT);
    return isWhole ? this.int(number) : this.float(number);
  }

  enter(object) {
    if (this.path.push(object) <= MAX_DEPTH) return;
    const holdsItself = new Set(this.path).size < this.path.length;
    throw new Incomparable(holdsItself ? "contains itself" : `is nested more than ${MAX_DEPTH} deep`);
  }

  object(value) {
    if (value instanceof ArrayBuffer) return this.object(new Uint8Array(value));
    if (value instanceof Uint8Array) {
      this.tag(TAG.BYTES);
      this.writer.count(value.length);
      return this.writer.raw(value);
    }
    if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) return this.items(TAG.LIST, value);
    if (value instanceof Set) return this.items(TAG.SET, [...value]);
    if (value instanceof Map) return this.map([...value]);
    if (typeof value.next === "function" && this.maxItems > 0) return this.iterator(value);
    if ([Object.prototype, null].includes(Object.getPrototypeOf(value))) return this.map(Object.entries(value));
    return this.instance(value);
  }

  map(entries) {
    this.tag(TAG.MAP);
    this.writer.count(entries.length);
    for (const [key, item] of entries) {
      this.write(key);
      this.write(item);
    }
  }

  iterator(iterator) {
    const items = [];
    let step = iterator.next();
    for (; !step.done && items.length < this.maxItems; step = iterator.next()) items.push(step.value);
    this.items(TAG.ITERATOR, items);
    this.writer.flag(!step.done);
  }

  /** Private fields can't be read, so an object that has them must give its state through `toJSON`. */
  instance(value) {
    const name = value.constructor?.name ?? "";
    const entries = Object.entries(value);
    if (value instanceof Date) entries.push(["text", value.toJSON()]);
    else if (value instanceof RegExp || value instanceof Error) entries.push(["text", String(value)]);
    else if (typeof value.toJSON === "function") entries.push(["json", value.toJSON()]);
    else if (/\bthis\.#/.test(String(value.constructor))) throw new Incomparable(`holds a ${name}, with private fields`);
    if (entries.length === 0) throw new Incomparable(`holds a ${name}, which shows no data`);
    this.texts(TAG.RECORD, name);
    this.fields(entries);
  }
}
