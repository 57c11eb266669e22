import { skipToken, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { allPages, api, type Schemas } from "../api/client";
import { type Field, useAssay } from "../slides/queries";
import { useShortcut } from "../ui/shortcuts";

export type Finding = Schemas["Finding"];
export type Findings = ReturnType<typeof useFindings>;

const LARGEST_PAGE = 10_000;
export const NONE: never[] = [];

/** A field's findings, best first, and which of them are shown. The settings outlast the field. */
export function useFindings(field: Field, assay: string) {
  const [chosenScore, setChosenScore] = useState<number>();
  const [visible, setVisible] = useState(true);
  const [showHealthy, setShowHealthy] = useState(false);
  useShortcut("findings", () => setVisible(!visible));

  const analysis = field.state === "analysed" ? field.analysis : null;
  // All that were kept, so that the slider needs no request.
  const filter = { analysis: analysis?.id, min_score: 0, page_size: LARGEST_PAGE };
  const query = useQuery({
    queryKey: ["findings", analysis?.id],
    queryFn: analysis
      ? () =>
          allPages((page) =>
            api.GET("/api/v1/findings/", { params: { query: { ...filter, page } } }),
          )
      : skipToken,
    staleTime: Infinity,
  });
  const all = query.data ?? NONE;
  // Every red cell of a thin film is a finding, and the healthy ones would bury the others.
  const healthyClasses = useAssay(assay)?.healthy_classes ?? NONE;
  const signs = useMemo(
    () => all.filter((finding) => !healthyClasses.includes(finding.class_name)),
    [all, healthyClasses],
  );
  const offered = showHealthy ? all : signs;
  const minScore = chosenScore ?? analysis?.model.threshold ?? 0;
  const shown = useMemo(
    () => offered.filter((finding) => finding.score >= minScore),
    [offered, minScore],
  );
  return {
    ...{ query, analysis, healthyClasses, all, offered, shown, minScore, setChosenScore },
    ...{ visible, setVisible, showHealthy, setShowHealthy },
    findsHealthy: signs.length !== all.length,
  };
}
