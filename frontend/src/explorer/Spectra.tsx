import { useMemo } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { formatNumber, heading } from "../ui/format";
import styles from "./Explorer.module.css";
import {
  byComponent,
  type Figures,
  type Linked,
  meanSpectrum,
  membersOf,
  nearest,
  picked,
} from "./figures";
import { Figure, lineThrough, Plot, type Point, type Tick } from "./Plot";

/** Spectra that are drawn alike. */
interface Lines {
  spectra: number[][];
  cluster?: number;
  component?: number;
  look: "faint" | "plain" | "selected";
}

interface ByModeProps {
  title: string;
  figures: Figures;
  lines: Lines[];
  /** A click chooses the nearest of these. */
  choices: number[][];
  onChoose: (index: number, adds: boolean) => void;
}

function ByMode({ title, figures, lines, choices, onChoose }: ByModeProps) {
  const plots = [...new Set(figures.modes)].map((mode) => {
    const bands = figures.modes.flatMap((own, band) => (own === mode ? band : []));
    const stops = bands.map((band, index) => figures.wavelengths_nm[band] ?? index + 1);
    const [first = 0, last = 0] = [stops[0], stops.at(-1)];
    const places = stops.map((stop) => (last > first ? (stop - first) / (last - first) : 0.5));
    const values = lines.flatMap((it) =>
      it.spectra.flatMap((own) => bands.map((n) => own[n] ?? 0)),
    );
    const low = values.reduce((least, value) => Math.min(least, value));
    const span = values.reduce((most, value) => Math.max(most, value)) - low || 1;
    const pointsOf = (spectrum: number[]) =>
      bands.map((band, n): Point => [places[n] ?? 0, ((spectrum[band] ?? 0) - low) / span]);
    const named = new Set([0, Math.floor(bands.length / 2), bands.length - 1]);
    return (
      <Plot
        key={mode}
        label={`${title}, ${heading(mode)}`}
        levels={[0, 0.5, 1].map((up) => [up, formatNumber(low + up * span, TWO_PLACES)])}
        stops={[...named].map((n): Tick => [places[n] ?? 0, String(stops[n])])}
        caption={`${heading(mode)}, ${figures.wavelengths_nm[0] ? "nm" : t("exposure")}`}
        onPick={([across, up], adds) => {
          const n = nearest(places, (place) => Math.abs(place - across)) ?? 0;
          const value = low + up * span;
          onChoose(nearest(choices, (it) => Math.abs((it[bands[n] ?? 0] ?? 0) - value)) ?? 0, adds);
        }}
      >
        {lines.map(({ spectra, cluster, component, look }, index) => (
          <path
            key={index}
            data-look={look}
            data-cluster={cluster}
            data-component={component}
            d={spectra.map((spectrum) => lineThrough(pointsOf(spectrum))).join("")}
          />
        ))}
      </Plot>
    );
  });
  return <div className={styles.modes}>{plots}</div>;
}

const TWO_PLACES = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

export function CellSpectra({ figures, selection, onSelect }: Linked) {
  const of = (cells: number[]) => cells.map((cell) => figures.spectra[cell] ?? []);
  const clusters = membersOf(figures).map((cells, cluster): Lines => ({
    spectra: of(cells),
    cluster,
    look: "faint",
  }));
  const title = t("Spectra of the cells");
  return (
    <Figure title={title} hint={t("Relative to the bright reference. Click a line for its cell.")}>
      <ByMode
        {...{ title, figures }}
        lines={[...clusters.toReversed(), { spectra: of([...selection.cells]), look: "selected" }]}
        choices={figures.spectra}
        onChoose={(cell, adds) => onSelect(picked(selection, [cell], adds))}
      />
    </Figure>
  );
}

export function MeanSpectra({ figures, selection, onSelect }: Linked) {
  const members = useMemo(() => membersOf(figures), [figures]);
  const means = members.map((cells) => meanSpectrum(figures, cells));
  const own = selection.cells.size ? [meanSpectrum(figures, [...selection.cells])] : [];
  const title = t("Mean spectra of the clusters");
  return (
    <Figure title={title} hint={t("The thin line is the mean of the selected cells.")}>
      <ByMode
        {...{ title, figures }}
        lines={[
          ...means.map((mean, cluster): Lines => ({ spectra: [mean], cluster, look: "plain" })),
          { spectra: own, look: "selected" },
        ]}
        choices={means}
        onChoose={(cluster, adds) => onSelect(picked(selection, members[cluster] ?? [], adds))}
      />
    </Figure>
  );
}

export function BaseSpectra({ figures, selection, onSelect }: Linked) {
  const { base_spectra: bases } = figures;
  const title = t("Base spectra");
  return (
    <Figure title={title} hint={t("A component selects the cells that stand out on it.")}>
      <div className="row">
        {bases.map((_, component) => (
          <Button
            key={component}
            aria-pressed={selection.component === component}
            onClick={() => onSelect(byComponent(figures, component))}
          >
            <svg className={styles.stroke} viewBox="0 0 24 2" aria-hidden>
              <path data-component={component} d="M0 1h24" />
            </svg>
            {t("Component {{number}}", { number: component + 1 })}
          </Button>
        ))}
      </div>
      <ByMode
        {...{ title, figures }}
        lines={bases.map((base, component) => {
          const isOther = (selection.component ?? component) !== component;
          return { spectra: [base], component, look: isOther ? "faint" : "plain" };
        })}
        choices={bases}
        onChoose={(component) => onSelect(byComponent(figures, component))}
      />
    </Figure>
  );
}
