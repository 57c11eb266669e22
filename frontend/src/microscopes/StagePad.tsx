import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Focus, Minus, Plus } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { Button, IconButton } from "../ui/Button";
import { Checkbox, ErrorNotice } from "../ui/Form";
import { formatNumber } from "../ui/format";
import type { Instrument } from "./queries";
import { type Remote, useRemoteState } from "./remote";

const GREEN_UM = 0.53;
const FINE = 0.2;

/** A step is one field sideways, or one depth of field in focus. */
export function StagePad({ remote, instrument }: { remote: Remote; instrument: Instrument }) {
  const { status, canAct } = useRemoteState(remote);
  const [share, setShare] = useState(1);
  const act = useMutation({ mutationFn: remote.perform });
  const { sensor, optics } = instrument;
  const pixelUm = share * (optics.pixel_size_um ?? 0);
  const [x, y] = [sensor.width * pixelUm, sensor.height * pixelUm];
  const z = (share * GREEN_UM) / (optics.objective_na ?? 1) ** 2;
  const moves = [
    [ArrowLeft, t("Move left"), { x_um: -x }],
    [ArrowUp, t("Move up"), { y_um: -y }],
    [ArrowDown, t("Move down"), { y_um: y }],
    [ArrowRight, t("Move right"), { x_um: x }],
    [Minus, t("Lower the focus"), { z_um: -z }],
    [Plus, t("Raise the focus"), { z_um: z }],
  ] as const;
  const um = (value = 0) => formatNumber(value, { maximumFractionDigits: 1 });
  const at = status?.position;
  return (
    <>
      <fieldset className="row" disabled={!canAct} aria-label={t("Move the stage")}>
        {moves.map(([icon, label, by]) => (
          <IconButton
            key={label}
            icon={icon}
            label={label}
            onClick={() => act.mutate({ type: "move", ...by })}
          />
        ))}
        <Checkbox
          label={t("Fine steps")}
          onChange={({ target }) => setShare(target.checked ? FINE : 1)}
        />
        <Button icon={Focus} onClick={() => act.mutate({ type: "autofocus" })}>
          {t("Autofocus")}
        </Button>
        {at && <small>{`x ${um(at.x_um)} · y ${um(at.y_um)} · z ${um(at.z_um)} µm`}</small>}
      </fieldset>
      <ErrorNotice error={act.error} />
    </>
  );
}
