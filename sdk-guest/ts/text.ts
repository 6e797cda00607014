// QuickJS has no TextEncoder or TextDecoder, and the UTF-8 codec inside its URI functions is far faster than a loop.

/** Fewer than the arguments that one call may take. */
const CHUNK = 8192;

const CHARACTER = new RegExp(
  [
    "[\\xc2-\\xdf][\\x80-\\xbf]",
    "(?:\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef][\\x80-\\xbf])[\\x80-\\xbf]",
    "(?:\\xf0[\\x90-\\xbf]|\\xf4[\\x80-\\x8f]|[\\xf1-\\xf3][\\x80-\\xbf])[\\x80-\\xbf]{2}",
    "[\\x80-\\xff]",
  ].join("|"),
  "g",
);

/** Bytes that are not UTF-8 are replaced, and a byte order mark is dropped. */
export function decode(bytes: Uint8Array): string {
  const chunks: string[] = [];
  for (let start = 0; start < bytes.length; start += CHUNK) {
    chunks.push(Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK)));
  }
  const character = (found: string) => (found.length === 1 ? "\ufffd" : decodeURIComponent(escape(found)));
  const text = chunks.join("").replace(CHARACTER, character);
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

export function encode(content: string | Uint8Array): Uint8Array {
  if (typeof content !== "string") return content;
  const binary = unescape(encodeURIComponent(content.toWellFormed()));
  return Uint8Array.fromBase64(btoa(binary));
}
