/**
 * A 52-bit fingerprint in base 36: two multiplicative lanes over the UTF-16 code units.
 * Stored chats hold these values, so the function must never change.
 */
export function hashText(text: string): string {
  let a = 0x811c9dc5;
  let b = 0x9e3779b9 ^ text.length;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    a = Math.imul(a ^ unit, 0x01000193);
    b = Math.imul(b ^ unit, 0x5bd1e995);
    b ^= b >>> 15;
  }
  return ((a >>> 12) * 2 ** 32 + (b >>> 0)).toString(36);
}
