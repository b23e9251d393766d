// Compares IPv4 and IPv6 addresses and ranges.

/** @typedef {{width: number, first: bigint, last: bigint}} Span the addresses of a range, which have `width` bits */

/** @param {string} text @returns {bigint | undefined} */
function parseIPv4(text) {
  if (!/^\d{1,3}(\.\d{1,3}){3}$/.test(text)) return undefined;
  const parts = text.split(".").map(Number);
  if (parts.some(part => part > 255)) return undefined;
  return parts.reduce((sum, part) => sum * 256n + BigInt(part), 0n);
}

/** @param {string} text @returns {bigint | undefined} */
function parseIPv6(text) {
  const halves = text.split("::").map(half => half ? half.split(":") : []);
  const missing = 8 - halves.flat().length;
  const complete = halves.length === 1 ? missing === 0 : halves.length === 2 && missing > 0;
  if (!complete || !halves.flat().every(part => /^[0-9a-f]{1,4}$/i.test(part))) return undefined;
  const parts = [...halves[0], ...Array(missing).fill("0"), ...(halves[1] ?? [])];
  return parts.reduce((sum, part) => sum * 65536n + BigInt("0x" + part), 0n);
}

/** @param {string} text an address or a CIDR @returns {Span | undefined} */
function parseSpan(text) {
  const [, written, length] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? ["", ""];
  const width = written.includes(":") ? 128 : 32;
  const address = width === 128 ? parseIPv6(written) : parseIPv4(written);
  const hostBits = width - Number(length ?? width);
  if (address === undefined || hostBits < 0) return undefined;
  const hosts = (1n << BigInt(hostBits)) - 1n;
  return {width, first: address & ~hosts, last: address | hosts};
}

/** @param {Span} a @param {Span} b */
const overlaps = (a, b) => a.width === b.width && a.first <= b.last && b.first <= a.last;
