// An assay's settings, from its JSON Schema to a form and back.
import { heading } from "../ui/format";

interface Property {
  type?: string;
  anyOf?: Property[];
  enum?: string[];
  items?: Property;
  default?: string | number | boolean | number[] | null;
  description?: string;
}

export interface Setting extends Property {
  name: string;
}

/** An optional value is described as either its type or null. */
export function settingsOf(schema: Record<string, unknown>): Setting[] {
  return Object.entries(schema.properties as Record<string, Property>).map(([name, property]) => ({
    ...property.anyOf?.find(({ type }) => type !== "null"),
    ...property,
    name,
  }));
}

export const inputName = ({ name }: Setting) => `setting ${name}`;

/** The values that differ from the defaults. The server checks their ranges. */
export function readSettings(settings: Setting[], value: (name: string) => string) {
  const entries = settings.flatMap((setting) => {
    const given = parse(setting, value(inputName(setting)).trim());
    const isDefault = JSON.stringify(given) === JSON.stringify(setting.default);
    return given === undefined || isDefault ? [] : [[setting.name, given] as const];
  });
  return Object.fromEntries(entries);
}

function parse({ name, type, items, anyOf }: Setting, text: string) {
  if (type === "boolean") return Boolean(text);
  if (!text) return undefined;
  if (type === "string") return text;
  const number = (typed: string) => {
    // In a count, "1,000" is no decimal.
    const parsed = Number(type === "number" ? typed.replace(",", ".") : typed);
    if (Number.isFinite(parsed)) return parsed;
    throw new Error(`${heading(name)}: “${typed}” is not a plain number.`);
  };
  const ends = text.split(/\s*(?:to|–|-|;)\s*|,\s+/);
  const mayBeRange = type === "number" && anyOf?.some((other) => other.type === "array");
  if (mayBeRange && ends.length === 2) return ends.map(number);
  if (type !== "array") return number(text);
  const parts = text.split(/[\s,;]+/).filter(Boolean);
  return items?.type === "string" ? parts : parts.map(number);
}
