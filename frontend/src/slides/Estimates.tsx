import { useQuery } from "@tanstack/react-query";
import { Eye } from "lucide-react";
import { answer, api, type Schemas } from "../api/client";
import { ErrorNotice } from "../ui/Form";
import { count, rounded } from "../ui/format";
import { Badge } from "../ui/Status";
import type { Slide } from "./queries";
import styles from "./SlidePage.module.css";

/** The assay's own summary, such as parasitaemia. There is none for a slide that was not searched. */
export function Estimates({ slide }: { slide: Slide }) {
  const { id } = slide;
  const estimates = useQuery({
    queryKey: ["slides", id, "estimates"],
    queryFn: () => answer(api.GET("/api/v1/slides/{id}/estimates/", { params: { path: { id } } })),
  });
  if (estimates.error) return <ErrorNotice error={estimates.error} />;
  return estimates.data?.map((estimate, index) => (
    <Estimate key={index} slide={slide} estimate={estimate} />
  ));
}

function Estimate({ slide, estimate }: { slide: Slide; estimate: Schemas["Estimate"] }) {
  const { name, value, withheld, unit, interval, basis, field_count: fields } = estimate;
  const part =
    fields < slide.field_count && ` in ${fields} of ${count(slide.field_count, "field")}`;
  if (value === null) {
    return (
      <small>
        <strong>
          {name} is not estimated{part}.
        </strong>{" "}
        {withheld} A model manager can train one on labelled slides.
      </small>
    );
  }
  return (
    <p className={styles.estimate}>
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
        {part}, as the model counts them. Its errors are not allowed for.
      </small>
    </p>
  );
}
