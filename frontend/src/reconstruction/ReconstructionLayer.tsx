import { Focus, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice, Select } from "../ui/Form";
import type { Area } from "../viewer/markers";
import type { Capture, Tiles } from "../viewer/tiles";
import { Finished } from "./Finished";
import {
  mayHavePhase,
  methodTitle,
  type Reconstruction,
  useOffer,
  useReconstruct,
  useReconstructions,
} from "./queries";
import { ReconstructDialog } from "./ReconstructDialog";
import { regionOf } from "./regions";
import { Unfinished } from "./Unfinished";

interface Props {
  field: Field;
  /** What the viewer shows now. */
  view: () => Area;
  onChange: (layer: Tiles | undefined) => void;
}

/** The panel that orders reconstructions of a field, and says which one lies over it. */
export function ReconstructionLayer(props: Props) {
  const { field } = props;
  if (!field.capture || !mayHavePhase(field)) return null;
  return <Panel key={field.id} {...props} capture={field.capture} />;
}

function Panel({ field, capture, view, onChange }: Props & { capture: Capture }) {
  const [chosenId, setChosenId] = useState("");
  const [asking, setAsking] = useState(false);
  const list = useReconstructions(field);
  const { offer, best, error } = useOffer(field);
  const reconstruct = useReconstruct(field, setChosenId);
  const chosen = list.data?.find(({ id }) => id === chosenId);
  const regionInView = () => regionOf(view(), capture);

  return (
    <section aria-label={t("Reconstruction")}>
      {list.data?.length ? (
        <Select
          label={t("Reconstruction")}
          value={chosen?.id ?? ""}
          onChange={(event) => setChosenId(event.target.value)}
        >
          <option value="">{t("None: the raw field")}</option>
          {list.data.map((each) => (
            <option key={each.id} value={each.id}>
              {titleOf(each)}
            </option>
          ))}
        </Select>
      ) : (
        <strong>{t("Reconstruction")}</strong>
      )}
      {chosen &&
        (chosen.result ? (
          <Finished
            key={chosen.id}
            reconstruction={chosen}
            result={chosen.result}
            onChange={onChange}
          />
        ) : (
          <Unfinished reconstruction={chosen} />
        ))}
      <div className="row spread">
        <Button
          icon={Focus}
          disabled={!offer || reconstruct.isPending}
          onClick={() =>
            best ? reconstruct.mutate({ ...best, region: regionInView() }) : setAsking(true)
          }
        >
          {t("Reconstruct this view")}
        </Button>
        <IconButton
          icon={SlidersHorizontal}
          label={t("Reconstruct with other settings")}
          disabled={!offer}
          onClick={() => setAsking(true)}
        />
      </div>
      <ErrorNotice error={reconstruct.error ?? list.error ?? error} />
      {asking && offer && (
        <ReconstructDialog
          field={field}
          offer={offer}
          regionInView={regionInView}
          onOrdered={setChosenId}
          onClose={() => setAsking(false)}
        />
      )}
    </section>
  );
}

function titleOf({ method, region: { x, y, width, height } }: Reconstruction): string {
  return `${methodTitle(method)}, ${width} × ${height} (${x}, ${y})`;
}
