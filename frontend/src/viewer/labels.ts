// Labels as the browser holds them, and how each is drawn and named.
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { heading, words } from "../ui/format";
import type { Look, Point } from "./markers";

export type Verdict = Schemas["Label"]["verdict"];

/** What one version of a label says. */
export interface Content {
  class_name: string;
  verdict: Verdict;
  species: string;
  stage: string;
  x: number | null;
  y: number | null;
  width: number | null;
  height: number | null;
  finding: string | null;
  deleted: boolean;
}

export interface Label extends Content {
  id: string;
  field: string;
  version: string;
  author?: string;
  source?: Schemas["Label"]["source"];
  /** Every side, while it is in conflict. */
  sides?: Schemas["Label"][];
}

export type PlacedLabel = Label & Point;

/** A label with no place covers its whole field. */
export function isPlaced(label: Label): label is PlacedLabel {
  return label.x !== null && label.y !== null;
}

/** Each label's present versions, by id, from a list of them all. */
export function sidesById(versions: readonly Schemas["Label"][]) {
  const sides = new Map<string, Schemas["Label"][]>();
  for (const side of versions) sides.set(side.id, [...(sides.get(side.id) ?? []), side]);
  return sides;
}

export function labelOfSides(sides: Schemas["Label"][]): Label {
  const shown = (sides.find((side) => !side.deleted) ?? sides[0]) as Label;
  return sides.length > 1 ? { ...shown, sides } : shown;
}

/** A field's labels arrive in columns, which is what lets 50,000 of them open at once. */
export async function fetchLabels(field: string): Promise<{ cursor: number; labels: Label[] }> {
  const { cursor, columns, conflicts } = await answer(
    api.GET("/api/v1/fields/{id}/labelling/", { params: { path: { id: field } } }),
  );
  const labels = columns.id.map((id, row): Label => ({
    id,
    field,
    version: columns.version[row] ?? id,
    class_name: columns.class_name[row] ?? "",
    verdict: columns.verdict[row] ?? "unsure",
    species: columns.species[row] ?? "",
    stage: columns.stage[row] ?? "",
    x: columns.x[row] ?? null,
    y: columns.y[row] ?? null,
    width: columns.width[row] ?? null,
    height: columns.height[row] ?? null,
    finding: columns.finding[row] ?? null,
    deleted: false,
    author: columns.author[row],
    source: columns.source[row],
  }));
  return { cursor, labels: labels.concat([...sidesById(conflicts).values()].map(labelOfSides)) };
}

export const LOOKS: Record<Verdict | "conflict" | "healthy", Look> = {
  confirmed: { token: "--mark-label", shape: "outline", lineWidth: 1.5 },
  healthy: { token: "--on-stage", shape: "outline", lineWidth: 1 },
  unsure: { token: "--mark-label", shape: "outline", lineWidth: 1.5, dashed: true },
  rejected: { token: "--on-stage", shape: "struck", lineWidth: 1.5 },
  artefact: { token: "--on-stage", shape: "struck", lineWidth: 1.5 },
  conflict: { token: "--led-red", shape: "outline", lineWidth: 3, dashed: true },
};

export function lookOf(label: Label, healthyClasses: readonly string[]): Look {
  if (label.sides) return LOOKS.conflict;
  const isHealthy = label.verdict === "confirmed" && healthyClasses.includes(label.class_name);
  return LOOKS[isHealthy ? "healthy" : label.verdict];
}

/** "Parasite, falciparum, ring", or "Not parasite". */
export function describeLabel(label: Content & Pick<Label, "sides">): string {
  if (label.sides) return t("Conflict");
  if (label.deleted) return t("Deleted");
  const { verdict, class_name: name } = label;
  if (verdict === "unsure") return t("Unsure");
  if (verdict === "artefact") return t("Artefact");
  if (verdict === "rejected")
    return name ? t("Not {{name}}", { name: words(name) }) : t("Rejected");
  return [heading(name), ...[label.species, label.stage].filter(Boolean).map(words)].join(", ");
}
