import { useMutation } from "@tanstack/react-query";
import { Ruler } from "lucide-react";
import { useState } from "react";
import { answer, api, queryClient, type Schemas } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Facts } from "../ui/Facts";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { formatNumber } from "../ui/format";
import type { Area } from "../viewer/markers";
import type { Capture } from "../viewer/tiles";
import styles from "./Reconstruction.module.css";
import { regionOf } from "./regions";
import { useScale } from "./scale";
import { Tape } from "./Tape";

/** The most that the server crops. */
const LARGEST_SIDE_PX = 1024;

/** A field's pixel size, and the way to measure it. */
export function ScaleCalibration({ field, view }: { field: Field; view: () => Area }) {
  const { pixelSizeUm, isCalibrated, calibratedBy } = useScale(field);
  const [measured, setMeasured] = useState<Area>();
  if (!field.capture) return null;
  const values = { size: fourDigits(pixelSizeUm ?? 0), user: calibratedBy ?? "" };
  const text = isCalibrated
    ? t("{{size}} µm, calibrated by {{user}}", values)
    : pixelSizeUm
      ? t("{{size}} µm, as stated", values)
      : t("Not stated");
  return (
    <section>
      <div className={styles.scale}>
        <Facts facts={[[t("Pixel size"), text]]} />
        <IconButton
          icon={Ruler}
          label={t("Calibrate the scale")}
          onClick={() => setMeasured(view())}
        />
      </div>
      {measured && (
        <Calibration
          field={field}
          capture={field.capture}
          area={measured}
          onClose={() => setMeasured(undefined)}
        />
      )}
    </section>
  );
}

interface Props {
  field: Field;
  capture: Capture;
  area: Area;
  onClose: () => void;
}

function Calibration({ field, capture, area, onClose }: Props) {
  const { isCalibrated } = useScale(field);
  const [lengthPx, setLengthPx] = useState("");
  const [lengthUm, setLengthUm] = useState("");
  const save = useMutation({
    mutationFn: (body: Schemas["MeasuredLengthRequest"] | null) => {
      const [path, params] = ["/api/v1/fields/{id}/scale/", { path: { id: field.id } }] as const;
      return answer(body ? api.POST(path, { params, body }) : api.DELETE(path, { params }));
    },
    onSuccess: async () => {
      await queryClient.invalidateQueries({ queryKey: ["scale"] });
      onClose();
    },
  });

  const { x, y, width, height } = regionOf(area, capture);
  const side = Math.min(Math.max(width, height), LARGEST_SIDE_PX);
  const [length_px, length_um] = [Number(lengthPx), Number(lengthUm)];
  const statedUm = capture.optics.pixel_size_um;
  const foundUm = length_px > 0 && length_um > 0 ? length_um / length_px : 0;
  const difference = formatNumber(foundUm / (statedUm ?? 1) - 1, {
    style: "percent",
    signDisplay: "exceptZero",
  });
  return (
    <Dialog title={t("Calibrate the scale")} onClose={onClose}>
      <Form onSubmit={() => save.mutate({ length_px, length_um })}>
        <p className="muted">
          {t("Click both ends of a known length, such as the divisions of a stage micrometer.")}{" "}
          {statedUm &&
            t(
              "The result holds for this session and microscope, wherever the same pixel size is stated.",
            )}
        </p>
        <Tape
          src={`/api/v1/fields/${field.id}/crop/?x=${x + width / 2}&y=${y + height / 2}&size=${side}`}
          sidePx={side}
          onMeasure={(length) => setLengthPx(length.toFixed(1))}
        />
        <div className={styles.pairs}>
          <Input
            {...LENGTH}
            min={10}
            label={t("Length in the picture (px)")}
            value={lengthPx}
            onChange={(event) => setLengthPx(event.target.value)}
          />
          <Input
            {...LENGTH}
            min={0.1}
            label={t("Known length (µm)")}
            value={lengthUm}
            onChange={(event) => setLengthUm(event.target.value)}
          />
        </div>
        <p role="status">
          {foundUm > 0 && t("That is {{size}} µm a pixel.", { size: fourDigits(foundUm) })}{" "}
          {foundUm > 0 &&
            statedUm &&
            t("It differs from the stated size by {{difference}}.", { difference })}
        </p>
        <ErrorNotice error={save.error} />
        <div className="row">
          <Button type="submit" variant="primary" disabled={save.isPending}>
            {t("Calibrate")}
          </Button>
          {isCalibrated && (
            <Button disabled={save.isPending} onClick={() => save.mutate(null)}>
              {t("Go back to the stated size")}
            </Button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}

const LENGTH = { type: "number", step: "any", required: true } as const;

function fourDigits(number: number): string {
  return formatNumber(number, { maximumSignificantDigits: 4 });
}
