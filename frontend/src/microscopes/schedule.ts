import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";

/** Every class in turn, round after round. Each round is one slide. */
export interface Schedule {
  name: string;
  assay: string;
  classes: string[];
  rounds: number;
  seconds: number;
  /** How many recordings have been made. */
  done: number;
  /** The id of each round's slide, by its accession number. */
  slides: Record<string, string>;
}

export function nextTurn({ name, classes, done }: Schedule) {
  const round = Math.floor(done / classes.length) + 1;
  return {
    round,
    className: classes[done % classes.length] ?? "",
    endsRound: (done + 1) % classes.length === 0,
    accessionNumber: `${name}-round-${String(round).padStart(2, "0")}`,
  };
}

export function classesIn(typed: string): string[] {
  const names = typed.split(/[,;]/).map((name) =>
    name
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, "_"),
  );
  return [...new Set(names.filter(Boolean))];
}

/** Ids follow from the fields, so that a second attempt changes nothing. */
export async function labelRecordings({ classes, slides }: Schedule) {
  for (const [name, id] of Object.entries(slides)) {
    const { site, assay } = await answer(
      api.GET("/api/v1/slides/{id}/", { params: { path: { id } } }),
    );
    const listed = await answer(api.GET("/api/v1/fields/", { params: { query: { slide: id } } }));
    const fields = listed.results.filter(({ state }) => state !== "failed");
    if (fields.length !== classes.length)
      throw new Error(
        t("{{name}} does not have one recording of each class on the server yet.", { name }),
      );
    for (const name of classes)
      await answer(
        api.POST("/api/v1/label-classes/", {
          body: {
            site,
            assay: assay as Schemas["ClassChangeRequest"]["assay"],
            kind: "class",
            name,
            retired: false,
          },
        }),
      );
    const labels = fields.map(({ id }, place) => ({
      id,
      version: id,
      field: id,
      bases: [],
      class_name: classes[place] ?? "",
    }));
    const { results } = await answer(api.POST("/api/v1/labels/", { body: { labels } }));
    const refused = results.find(({ status }) => status === "refused");
    if (refused) throw new Error(refused.message);
  }
}
