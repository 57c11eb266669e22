import { useQuery } from "@tanstack/react-query";
import { Eye } from "lucide-react";
import { answer, api } from "../api/client";
import { ErrorNotice } from "../ui/Form";
import { count, rounded } from "../ui/format";
import { Badge } from "../ui/Status";
import type { Slide } from "./queries";
import styles from "./SlidePage.module.css";

/** The assay's own summary, such as parasitaemia. There is none for a slide that was not searched. */
export function Estimates({ slide }: { slide: Slide }) {
  const { id, analysed_field_count: searched, field_count: fields } = slide;
  const estimates = useQuery({
    queryKey: ["slides", id, "estimates"],
    queryFn: () => answer(api.GET("/api/v1/slides/{id}/estimates/", { params: { path: { id } } })),
  });
  if (estimates.error) return <ErrorNotice error={estimates.error} />;
  return estimates.data?.map(({ name, value, unit, interval, basis }, index) => (
    <p key={index} className={styles.estimate}>
      <strong>
        {name} {rounded(value)} {unit}
      </strong>
      <Badge
        tone="caution"
        icon={Eye}
        title={slide.simulated ? "Unreviewed, simulated" : "Unreviewed"}
      />
      <small>
        {interval && `95% interval ${interval.map(rounded).join(" to ")} ${unit}. `}
        From {basis}
        {searched < fields && ` in ${searched} of ${count(fields, "field")}`}, as the model counts
        them. Its errors are not allowed for.
      </small>
    </p>
  ));
}
