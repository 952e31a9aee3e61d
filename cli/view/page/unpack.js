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

  /** @returns {number} NaN for unknown. */
  number() {
    // Arithmetic, since the bit operators stop at 32 bits.
    let code = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.offset++];
      code += (byte & 127) * scale;
      if (!(byte & 128)) break;
    }
    if (code === 0) return NaN;
    return code % 2 ? (code - 1) / 2 : -code / 2;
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
    const values = new Float64Array(rows);
    for (let row = 0; row < rows; row++) values[row] = this.number();
    if (type === COLUMN_DELTA) for (let row = 1; row < rows; row++) values[row] += values[row - 1];
    return values;
  }
}

/**
 * @param {string} base64
 * @returns {Promise<Uint8Array>}
 */
async function inflate(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {string} base64
 * @returns {Promise<import("./tables.js").Tables>}
 */
export async function unpack(base64) {
  const cursor = new Cursor(await inflate(base64));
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
