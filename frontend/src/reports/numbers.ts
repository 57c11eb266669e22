/**
 * A number as people type it, with spaces or either mark, or undefined if it is not one.
 * "5,600" and "5.600" could each be two numbers, so they are read only where `whole` says which.
 */
export function parseNumber(typed: string, whole: boolean): number | undefined {
  const text = typed.replace(/[\s']/g, "");
  if (/^[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*$/.test(text)) {
    const isGrouped = whole || text.length > 7;
    return isGrouped ? Number(text.replace(/[.,]/g, "")) : undefined;
  }
  return /^\d*[.,]?\d+$/.test(text) ? Number(text.replace(",", ".")) : undefined;
}
