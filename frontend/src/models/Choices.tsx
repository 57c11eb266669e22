import { useQuery } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { useAssay } from "../slides/queries";
import { datasetsQuery } from "../training/queries";
import { Select } from "../ui/Form";
import { modelsQuery, nameOf } from "./queries";

type Props = ComponentProps<typeof Select> & { assay?: string };

/** The newest first. `children` are options to put before them. */
export function ModelSelect({ assay, except, children, ...rest }: Props & { except?: string }) {
  const models = useQuery(modelsQuery).data;
  if (!models) return null;
  return (
    <Select {...rest}>
      {children}
      {models
        .filter((model) => model.assay === assay && model.id !== except)
        .map((model) => (
          <option key={model.id} value={model.id}>
            {nameOf(model)}
          </option>
        ))}
    </Select>
  );
}

export function DatasetSelect({ assay, ...rest }: Omit<Props, "label">) {
  const datasets = useQuery(datasetsQuery).data?.filter((it) => !assay || it.assay === assay);
  const hasSimulator = useAssay(assay ?? "")?.needs_labels === false;
  if (!datasets) return null;
  const hint =
    datasets.length || hasSimulator ? rest.hint : "There is none of this assay. Freeze one first.";
  return (
    <Select label="Dataset" name="dataset" required={!hasSimulator} {...rest} hint={hint}>
      {hasSimulator && <option value="">None: the assay’s simulator</option>}
      {datasets.map(({ id, title, simulated }) => (
        <option key={id} value={id}>
          {title}
          {simulated && " (simulated)"}
        </option>
      ))}
    </Select>
  );
}
