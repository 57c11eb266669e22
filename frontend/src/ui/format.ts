const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function formatTime(isoTime: string): string {
  return dateTime.format(new Date(isoTime));
}

/** "1 field", "1,200 fields". */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

/** "white_cell" becomes "white cell". */
export function words(identifier: string): string {
  return identifier.replaceAll("_", " ");
}

/** "white_cell" becomes "White cell". */
export function heading(identifier: string): string {
  return words(identifier).replace(/^./, (first) => first.toUpperCase());
}

/** Three significant digits at most. */
export function rounded(number: number): string {
  return number.toLocaleString("en", { maximumSignificantDigits: 3 });
}
