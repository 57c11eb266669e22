import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useAssay } from "../slides/queries";
import { datasetsQuery } from "../training/queries";
import { Facts } from "../ui/Facts";
import { rounded, words } from "../ui/format";
import { Notice } from "../ui/Status";
import { Figures } from "./Figures";
import { type Model, modelsQuery, nameOf } from "./queries";

/** Where a model came from, and how far it can be trusted. */
export function ModelCard({ model }: { model: Model }) {
  const { card, classes, threshold, sha256 } = model;
  const isQuantitative = useAssay(model.assay)?.is_quantitative;
  const scores = card.scores ?? {};
  return (
    <>
      <Notice tone="caution" icon={TriangleAlert} title="Limits">
        <p>
          {card.calibration
            ? "Its calls are provisional until an expert signs them, whatever its scores."
            : "Its findings are only candidates for review, whatever its scores."}
        </p>
        {card.limits?.map((limit) => (
          <p key={limit}>{limit}</p>
        ))}
      </Notice>
      {Object.keys(scores).length > 0 && (
        <section className="stack tight">
          <h3>Validation scores{card.simulated && ", simulated"}</h3>
          <Figures figures={scores} />
        </section>
      )}
      <Facts
        facts={[
          ["Finds", classes.map(words).join(", ")],
          ["Threshold", threshold.toFixed(2)],
          ["Suits", card.optics],
          ["Trained on", card.data],
          ["Dataset", card.dataset_sha256 && <DatasetLink sha256={card.dataset_sha256} />],
          ["Made from", card.started_from && <ModelLink sha256={card.started_from} />],
          ["Credit", card.credit],
          ["Validation", card.split],
          ["Slide calls", describeCalibration(card.calibration, isQuantitative)],
          ["Seed", card.seed?.toString()],
          ["Code", card.hemolux_version && `Hemolux ${card.hemolux_version}`],
          ["Command", card.command && <code>{card.command}</code>],
          ["SHA-256", <code>{sha256}</code>],
        ]}
      />
    </>
  );
}

function describeCalibration(
  calibration: Schemas["Card"]["calibration"],
  isQuantitative = false,
): string {
  if (!calibration) return "Not calibrated, so every slide needs review.";
  const { negative_slides: negative, positive_slides: positive, simulated } = calibration;
  const slides = isQuantitative ? negative : `${negative} negative and ${positive} positive`;
  return (
    `Calibrated on ${slides} ${simulated ? "simulated " : ""}` +
    `${isQuantitative ? "fields" : "slides"}: ${rounded(calibration.false_per_ul)} ± ` +
    `${rounded(calibration.false_sd_per_ul)} false findings per µL, and ` +
    `${Math.round(100 * calibration.sensitivity)}% of true ones found.`
  );
}

/** An imported model names what this server may not have. */
function DatasetLink({ sha256 }: { sha256: string }) {
  const dataset = useQuery(datasetsQuery).data?.find((each) => each.sha256 === sha256);
  if (!dataset) return <code>{sha256}</code>;
  return <Link href={`/models/datasets/${dataset.id}`}>{dataset.title}</Link>;
}

function ModelLink({ sha256 }: { sha256: string }) {
  const model = useQuery(modelsQuery).data?.find((each) => each.sha256 === sha256);
  return model ? <Link href={`/models/${model.id}`}>{nameOf(model)}</Link> : <code>{sha256}</code>;
}
