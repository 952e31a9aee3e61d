// SPDX-License-Identifier: MIT
// Reads the tables that cli/view/pack.c writes; pack.h gives the format.

const COLUMN_DELTA = 1;
const COLUMN_TEXT = 2;

class Cursor {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.offset = 0;
    this.decoder = new TextDecoder();
  }

  /**
   * @param {number} count
   * @returns {Float64Array} NaN for unknown.
   */
  numbers(count) {
    const { bytes } = this;
    const values = new Float64Array(count);
    let { offset } = this;
    for (let index = 0; index < count; index++) {
      const first = bytes[offset++];
      // Arithmetic, since the bit operators stop at 32 bits. The sign is in the lowest bit.
      let size = (first & 127) >> 1;
      for (let byte = first, scale = 64; byte & 128; scale *= 128) {
        byte = bytes[offset++];
        size += (byte & 127) * scale;
      }
      values[index] = first & 1 ? size : -size || NaN;
    }
    this.offset = offset;
    return values;
  }

  /** @returns {number} */
  number() {
    return this.numbers(1)[0];
  }

  /** @returns {string} Empty for none. */
  text() {
    const length = this.number() || 0;
    this.offset += length;
    return this.decoder.decode(this.bytes.subarray(this.offset - length, this.offset));
  }

  /**
   * @param {number} rows
   * @returns {Float64Array | string[]}
   */
  column(rows) {
    const type = this.number();
    if (type === COLUMN_TEXT) return Array.from({ length: rows }, () => this.text());
    const values = this.numbers(rows);
    if (type === COLUMN_DELTA) for (let row = 1; row < rows; row++) values[row] += values[row - 1];
    return values;
  }
}

/**
 * @param {string} base64
 * @returns {Uint8Array<ArrayBuffer>}
 */
function decodeBase64(base64) {
  // Many times faster, where the browser has it.
  if ("fromBase64" in Uint8Array && typeof Uint8Array.fromBase64 === "function")
    return Uint8Array.fromBase64(base64);
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {Promise<Uint8Array>}
 */
async function inflate(bytes) {
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {string} base64
 * @returns {Promise<import("./tables.js").Tables>}
 */
export async function unpack(base64) {
  const cursor = new Cursor(await inflate(decodeBase64(base64)));
  const tables = [];
  while (cursor.offset < cursor.bytes.length) {
    const name = cursor.text();
    const length = cursor.number();
    const columns = Array.from({ length: cursor.number() }, () => [
      cursor.text(),
      cursor.column(length),
    ]);
    tables.push([name, { ...Object.fromEntries(columns), length }]);
  }
  return Object.fromEntries(tables);
}
