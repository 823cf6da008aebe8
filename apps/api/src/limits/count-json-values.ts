const [QUOTE, BACKSLASH, COMMA, BRACE, BRACKET, END_BRACE, END_BRACKET] = Buffer.from('"\\,{[}]');

/** Counts without parsing, which is what takes the time and memory: 16 MB of `{}` are five million objects. */
export function countJsonValues(json: Buffer): number {
  let values = 1;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === COMMA) {
      values++;
    } else if (byte === BRACE || byte === BRACKET) {
      // Each comma is followed by a value, and so is the start of a list or object that is not empty.
      if (json[at + 1] !== END_BRACE && json[at + 1] !== END_BRACKET) values++;
    }
  }
  return values;
}
