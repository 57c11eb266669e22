import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { useMe } from "../account/me";
import { answer, api, type Schemas } from "../api/client";
import { type Slide, useAssay } from "../slides/queries";
import { NONE } from "../viewer/findings";
import { type Label, labelOfSides } from "../viewer/labels";
import { outbox } from "./outbox";
import { slideLabels, withMarks } from "./SlideLabels";

export type Workspace = ReturnType<typeof useWorkspace>;

/** All that the gallery and the field share: a slide's live labels, and the names on offer. */
export function useWorkspace(slide: Slide) {
  const me = useMe();
  const labels = slideLabels(slide.id, me);
  const since = labels.since.useValue();
  useEffect(() => (since === undefined ? undefined : labels.follow(since)), [labels, since]);

  const heard = labels.heard.useValue();
  const { entries } = outbox.useValue();
  const unsent = useMemo(
    () => entries.filter((it) => it.user === me.id && it.slide === slide.id && !it.refusal),
    [entries, me.id, slide.id],
  );
  const changes = useMemo(() => {
    const byId = new Map<string, Label>();
    heard.sides.forEach((sides, id) => byId.set(id, labelOfSides(sides)));
    for (const { label } of unsent)
      if (label) byId.set(label.id, { ...label, author: me.username });
    return byId;
  }, [heard.sides, unsent, me.username]);
  const unsentMarks = unsent.flatMap(({ mark }) => mark ?? []);

  const query = { site: slide.site, assay: slide.assay as Schemas["AssayEnum"] };
  const names = useQuery({
    queryKey: ["label-classes", query],
    queryFn: () => answer(api.GET("/api/v1/label-classes/", { params: { query } })),
  }).data;
  const offered = (kind: string) =>
    names?.filter((it) => it.kind === kind && !it.retired).map(({ name }) => name) ?? [];
  const roles = me.sites.find(({ id }) => id === slide.site)?.roles ?? [];
  return {
    slide,
    labels,
    /** By id, what is newer than any listing: others' changes, and our own, sent or not. */
    changes,
    marksOf: (field: string) => withMarks(field, heard.marks.get(field), unsentMarks),
    mayLabel: roles.includes("expert") || roles.includes("admin"),
    classes: offered("class"),
    species: offered("species"),
    stages: offered("stage"),
    healthyClasses: useAssay(slide.assay)?.healthy_classes ?? NONE,
  };
}
