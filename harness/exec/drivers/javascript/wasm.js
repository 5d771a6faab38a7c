// Lets the lab call a version in QuickJS. Each function takes an ArrayBuffer, and returns one: a tag, then its bytes.
/* global Runner, FRAME_HEAD_BYTES */

const NODE_GLOBALS = `AbortController Blob Buffer Event EventTarget Intl TextDecoder TextEncoder URL URLSearchParams
  WebAssembly clearImmediate clearInterval clearTimeout crypto fetch global navigator process setImmediate setInterval
  setTimeout structuredClone`.split(/\s+/);
const LACKING = new RegExp(`^(ReferenceError: (${NODE_GLOBALS.join("|")}) is not defined|Error: Cannot find module)`);

const runner = new Runner({
  compile: (body, parameters) => new Function(...parameters, body),
  require: (name) => {
    throw new Error(`Cannot find module '${name}'`);
  },
  lineOf: () => "",
  isUnsupported: (message) => LACKING.test(message),
});

function framed(tag) {
  const { bytes, position } = runner.writer;
  bytes[FRAME_HEAD_BYTES - 1] = tag;
  return bytes.buffer.slice(FRAME_HEAD_BYTES - 1, position);
}

return [
  (job) => runner.takeJob(new Uint8Array(job), 0) ?? job,
  () => framed(runner.load()),
  (input) => framed(runner.answer(new Uint8Array(input), 0)),
  () => framed(runner.resume()),
];
