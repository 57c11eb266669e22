import { Focus, TriangleAlert } from "lucide-react";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { Badge } from "../ui/Status";
import { useLook } from "./look";
import { RefocusSlider, ShownChoice } from "./LookControls";
import {
  type Reconstruction,
  type Result,
  useOffer,
  useReconstruct,
  useReconstructions,
} from "./queries";
import styles from "./Reconstruction.module.css";
import { covers, regionOf, squareAround } from "./regions";
import { Unfinished } from "./Unfinished";

interface Place {
  x: number;
  y: number;
  size: number;
}

/** Light from this many times the picture's side comes into it on refocusing. */
const SURROUNDINGS = 2;

/** The reconstruction round one cell, or a button that has it computed. */
export function CellReconstruction({ field, ...place }: Place & { field: Field }) {
  const list = useReconstructions(field);
  const { offer, best, error } = useOffer(field);
  const reconstruct = useReconstruct(field);
  const { capture } = field;
  if (!capture) return null;

  const { x, y, size } = place;
  const around = list.data?.filter(({ region }) =>
    covers(region, squareAround(x, y, size), capture),
  );
  const finished = around?.find(({ result, method }) => result && method === best?.method);
  const chosen = finished ?? around?.find(({ result }) => result) ?? around?.[0];
  if (chosen?.result) {
    return <Picture key={chosen.id} reconstruction={chosen} result={chosen.result} {...place} />;
  }
  const region = regionOf(squareAround(x, y, SURROUNDINGS * size), capture);
  return (
    <div className={styles.empty}>
      {chosen ? (
        <Unfinished reconstruction={chosen} />
      ) : best ? (
        <Button
          icon={Focus}
          disabled={!list.data || reconstruct.isPending}
          onClick={() => reconstruct.mutate({ ...best, region })}
        >
          {t("Reconstruct")}
        </Button>
      ) : (
        <small>{offer?.methods[0]?.problem}</small>
      )}
      <ErrorNotice error={reconstruct.error ?? list.error ?? error} />
    </div>
  );
}

function Picture(props: Place & { reconstruction: Reconstruction; result: Result }) {
  const { reconstruction, result, x, y, size } = props;
  const look = useLook(result, reconstruction.method === "dpc" ? "phase" : "amplitude");
  const place = `x=${x}&y=${y}&size=${Math.round(size)}`;
  return (
    <div className="stack tight">
      {/* A new element for each cell, or the last would stay in sight while this one loads. */}
      <img
        key={place}
        className={styles.cell}
        alt={t("Reconstruction")}
        src={`/api/v1/reconstructions/${reconstruction.id}/crop/?${place}&${look.query}`}
      />
      <RefocusSlider look={look} reachUm={result.refocus_reach_um} />
      <ShownChoice look={look} />
      {result.notes.length > 0 && (
        <details>
          <summary className="plain-list">
            <Badge tone="caution" icon={TriangleAlert} title={t("Check the setup")} />
          </summary>
          <small>{result.notes.map(({ message }) => message).join(" ")}</small>
        </details>
      )}
    </div>
  );
}
