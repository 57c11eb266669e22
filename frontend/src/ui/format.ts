import { language, t } from "../i18n";

// The reader's own region orders the date, where it goes with the page's language.
const own = new Intl.DateTimeFormat().resolvedOptions().locale;
const locale = own.startsWith(language) ? own : language;
const dateTime = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

export function formatTime(isoTime: string): string {
  return dateTime.format(new Date(isoTime));
}

export function formatNumber(number: number, options?: Intl.NumberFormatOptions): string {
  return number.toLocaleString(language, options);
}

/** "1 field", "1,200 fields". A fr.json gives the noun as "field_one" and "field_other". */
export function count(number: number, noun: string): string {
  const english = number === 1 ? noun : `${noun}s`;
  return `${formatNumber(number)} ${t(noun, { count: number, defaultValue: english })}`;
}

export function formatBytes(bytes: number): string {
  const [unit, size, digits] =
    bytes < 1e6
      ? ["kilobyte", Math.ceil(bytes / 1e3), 0]
      : bytes < 1e9
        ? ["megabyte", bytes / 1e6, 1]
        : ["gigabyte", bytes / 1e9, 2];
  const decimals = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return formatNumber(size, { style: "unit", unit, ...decimals });
}

/** "white_cell" becomes "white cell", or its translation if a fr.json has that. */
export function words(identifier: string): string {
  return t(identifier.replaceAll("_", " "));
}

/** "white_cell" becomes "White cell". */
export function heading(identifier: string): string {
  return words(identifier).replace(/^./, (first) => first.toUpperCase());
}

/** Three significant digits at most. */
export function rounded(number: number): string {
  return formatNumber(number, { maximumSignificantDigits: 3 });
}
