import { useState } from "react";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, ErrorNotice, Form, Input, Select } from "../ui/Form";
import { type Method, methodTitle, useReconstruct } from "./queries";
import styles from "./Reconstruction.module.css";
import type { Region } from "./regions";

interface Props {
  field: Field;
  offer: Schemas["ReconstructionOffer"];
  regionInView: () => Region;
  onOrdered: (id: string) => void;
  onClose: () => void;
}

/** Chooses the method and the area, and overrides the stated optics for one reconstruction. */
export function ReconstructDialog({ field, offer, regionInView, onOrdered, onClose }: Props) {
  const { frames = 1, optics } = field.capture ?? {};
  const suited = offer.methods.find(({ problem }) => !problem)?.method;
  const [method, setMethod] = useState<Method>(suited ?? (frames > 3 ? "fpm" : "hologram"));
  const reconstruct = useReconstruct(field, (id) => {
    onOrdered(id);
    onClose();
  });
  const isHologram = method === "hologram";
  const inputs = [
    ["pixel_size_um", t("Pixel size at the specimen (µm)")],
    ["wavelength_nm", t("Wavelength (nm)")],
    ["medium_index", t("Refractive index of the medium")],
    ...(isHologram ? [] : [["objective_na", t("Numerical aperture")] as const]),
  ] as const;
  const [nearestUm, furthestUm] = [optics?.distance_um ?? []].flat();

  function submit(value: (name: string) => string) {
    const names = [...inputs.map(([name]) => name), "frame"].filter(value);
    const options: Record<string, unknown> = Object.fromEntries(
      names.map((name) => [name, Number(value(name))]),
    );
    const distances = ["nearest", "furthest"].filter(value).map((name) => Number(value(name)));
    if (distances.length) options.distance_um = distances.length === 1 ? distances[0] : distances;
    reconstruct.mutate({
      method,
      options,
      region: value("area") === "view" ? regionInView() : null,
      joins_colours: Boolean(value("colours")),
    });
  }

  return (
    <Dialog title={t("Reconstruct {{field}}", { field: field.name })} onClose={onClose}>
      <Form onSubmit={submit}>
        <Select
          label={t("Method")}
          hint={offer.methods.find((each) => each.method === method)?.problem}
          value={method}
          onChange={(event) => setMethod(event.target.value as Method)}
        >
          {offer.methods.map((each) => (
            <option key={each.method} value={each.method}>
              {methodTitle(each.method)}
            </option>
          ))}
        </Select>
        <Select label={t("Area")} name="area">
          <option value="view">{t("What is in view")}</option>
          <option value="field">{t("The whole field")}</option>
        </Select>
        {offer.can_join_colours && !isHologram && (
          <Checkbox
            name="colours"
            label={t("In colour, from this upload's three stacks")}
            defaultChecked
          />
        )}
        <div className={styles.pairs}>
          {inputs.map(([name, label]) => (
            <Input
              key={name}
              {...NUMBER}
              name={name}
              label={label}
              placeholder={String(optics?.[name] ?? "")}
            />
          ))}
          {isHologram && frames > 1 && (
            <Input {...NUMBER} step={1} max={frames - 1} name="frame" label={t("Frame, from 0")} />
          )}
        </div>
        {isHologram && (
          <div className={styles.pairs}>
            <Input
              {...NUMBER}
              name="nearest"
              label={t("Distance to the sensor (µm)")}
              placeholder={String(nearestUm ?? t("Autofocus"))}
            />
            <Input
              {...NUMBER}
              name="furthest"
              label={t("Search from there to (µm)")}
              placeholder={String(furthestUm ?? "")}
            />
          </div>
        )}
        <small>{t("An empty box keeps what the upload stated.")}</small>
        <ErrorNotice error={reconstruct.error} />
        <div className="row">
          <Button type="submit" variant="primary" disabled={reconstruct.isPending}>
            {t("Reconstruct")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

const NUMBER = { type: "number", step: "any", min: 0 } as const;
