import { Trash2, TriangleAlert } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { t } from "../i18n";
import { DownloadLink, IconButton } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { ErrorNotice } from "../ui/Form";
import { formatNumber, rounded } from "../ui/format";
import { Notice } from "../ui/Status";
import type { Tiles } from "../viewer/tiles";
import { useLook } from "./look";
import { RefocusSlider, ShownChoice } from "./LookControls";
import { type Reconstruction, type Result, useChange } from "./queries";
import styles from "./Reconstruction.module.css";

interface Props {
  reconstruction: Reconstruction;
  result: Result;
  onChange: (layer: Tiles | undefined) => void;
}

/** The controls and facts of the reconstruction on show. Give each its own, by `key`. */
export function Finished({ reconstruction, result, ...props }: Props) {
  const { id, method, region } = reconstruction;
  const look = useLook(result, method === "dpc" ? "phase" : "amplitude");
  const [opacity, setOpacity] = useState(1);
  const change = useChange(reconstruction);

  const { query } = look;
  const address = useCallback(
    (level: number, column: number, row: number) =>
      `/api/v1/reconstructions/${id}/tiles/${level}/${column}/${row}/?${query}`,
    [id, query],
  );
  const onChange = useEffectEvent(props.onChange);
  const { levels, tile_pixels: tilePixels, upsampling } = result;
  useEffect(() => {
    const { x: left, y: top, width, height } = region;
    onChange({
      address,
      levels,
      tilePixels,
      scale: 1 / upsampling,
      left,
      top,
      width,
      height,
      opacity,
    });
  }, [address, levels, tilePixels, upsampling, region, opacity]);
  useEffect(() => () => onChange(undefined), []);

  const [low = 0, high = 0] = result.phase_range_rad;
  const distance = formatNumber(result.distance_um ?? 0, { maximumSignificantDigits: 4 });
  const distances: Record<string, string> = {
    stated: t("{{distance}} µm, as stated", { distance }),
    found: t("{{distance}} µm, by autofocus", { distance }),
    unsure: t("Unsure"),
  };
  return (
    <>
      <ShownChoice look={look} />
      <RefocusSlider look={look} reachUm={result.refocus_reach_um} />
      <label className={styles.slider}>
        <span>{t("Opacity")}</span>
        <span className="muted">{formatNumber(opacity, { style: "percent" })}</span>
        <input
          type="range"
          min={0}
          max={1}
          step={0.05}
          value={opacity}
          onChange={(event) => setOpacity(event.target.valueAsNumber)}
        />
      </label>
      {result.notes.length > 0 && (
        <Notice tone="caution" icon={TriangleAlert} title={t("Check the setup")} foldable>
          <div className="stack tight">
            {result.notes.map(({ message }) => (
              <p key={message}>{message}</p>
            ))}
          </div>
        </Notice>
      )}
      <Facts
        facts={[
          [t("Distance"), distances[result.focus ?? ""]],
          [t("Defocus"), result.defocus_um && `${result.defocus_um.map(tenths).join(" / ")} µm`],
          [t("Residual"), result.residual && rounded(result.residual)],
          [t("Black to white"), look.shown === "phase" && `${rounded(low)} … ${rounded(high)} rad`],
        ]}
      />
      <div className="row spread">
        <DownloadLink href={`/api/v1/reconstructions/${id}/file/`}>OME-TIFF</DownloadLink>
        <IconButton
          icon={Trash2}
          label={t("Delete this reconstruction")}
          onClick={() => change.mutate("delete")}
        />
      </div>
      <ErrorNotice error={change.error} />
    </>
  );
}

function tenths(number: number): string {
  return formatNumber(number, { maximumFractionDigits: 1, signDisplay: "exceptZero" });
}
