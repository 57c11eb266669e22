import { useQuery } from "@tanstack/react-query";
import { t } from "../i18n";
import { CellReconstruction } from "../reconstruction/CellReconstruction";
import type { Field } from "../slides/queries";
import { isStack, lightsQuery, PRESET_TITLES } from "../viewer/lighting";
import { cropAddress } from "./addresses";
import styles from "./CellViews.module.css";

interface Props {
  field: Field;
  x: number;
  y: number;
  /** The side of each view, in field pixels. */
  size: number;
}

/** With the reconstruction, these are the four views in which paper 000's experts read a cell. */
export const CELL_LIGHTS = ["centre", "off_axis", "dark_field"] as const;

/** A cell enlarged: one picture of a photograph, or a stack's four views side by side. */
export function CellViews({ field, ...place }: Props) {
  const presets = useQuery(lightsQuery(field)).data?.presets;
  if (!isStack(field) || (presets && !presets.centre)) {
    return <CellPicture address={cropAddress(field.id, place)} title={t("The cell, enlarged")} />;
  }
  return (
    <div className={styles.views}>
      {CELL_LIGHTS.map((light) => (
        <figure key={light}>
          <figcaption>{PRESET_TITLES[light]}</figcaption>
          {presets?.[light] ? (
            <CellPicture
              address={cropAddress(field.id, { ...place, light })}
              title={PRESET_TITLES[light]}
            />
          ) : (
            <p className={styles.picture}>{presets && t("No such LED is stated.")}</p>
          )}
        </figure>
      ))}
      <figure>
        <figcaption>{t("Reconstruction")}</figcaption>
        <CellReconstruction field={field} {...place} />
      </figure>
    </div>
  );
}

/** Ticks at its edges point to the middle, without covering the cell. */
export function CellPicture({ address, title }: { address: string; title: string }) {
  return (
    <div className={styles.picture} data-ticked>
      {/* A new element, or the last cell would stay in sight while this one is being judged. */}
      <img key={address} src={address} alt={title} decoding="sync" fetchPriority="high" />
    </div>
  );
}
