// Lets the lab call a version in QuickJS. Each function takes an ArrayBuffer, and returns one: a tag, then its bytes.
/* global Runner */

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

function framed([tag, bytes]) {
  const frame = new Uint8Array(1 + bytes.length);
  frame[0] = tag;
  frame.set(bytes, 1);
  return frame.buffer;
}

return [
  (job) => runner.takeJob(new Uint8Array(job)) ?? job,
  () => framed(runner.load()),
  (input) => framed(runner.answer(new Uint8Array(input))),
];
