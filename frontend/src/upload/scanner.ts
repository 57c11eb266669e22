// A barcode scanner is a very fast keyboard, which ends with Enter or Tab.

/** Drops what scanners add: a symbology prefix such as "]C1", and control characters. */
export function cleanAccessionNumber(typed: string): string {
  return typed
    .replace(/\p{Cc}|\p{Cf}/gu, "")
    .trim()
    .replace(/^\][A-Za-z]\d/, "");
}
