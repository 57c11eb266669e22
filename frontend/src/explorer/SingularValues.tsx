import { t } from "../i18n";
import { rounded } from "../ui/format";
import { byComponent, type Linked, nearest, scoresOn, total } from "./figures";
import { Figure, lineThrough, Plot, type Point, type Tick } from "./Plot";

const dots = (points: Point[]) => points.map((point) => lineThrough([point])).join("");

export function SingularValues({ figures, selection, onSelect }: Linked) {
  const { singular_values: values, noise_floor: floor, base_spectra: bases } = figures;
  const logarithm = (value = 0) => Math.log10(Math.max(value, 1e-6));
  const low = Math.floor(logarithm(values.at(-1)));
  const decades = Math.ceil(logarithm(values[0])) - low || 1;
  const place = (value: number, index: number): Point => [
    (index + 0.5) / values.length,
    Math.max((logarithm(value) - low) / decades, 0),
  ];
  const points = values.map(place);
  const kept = points.slice(0, bases.length);
  const ofSelected = bases.map((_, component) => {
    const scores = scoresOn(figures, component);
    return Math.sqrt(total([...selection.cells].map((cell) => (scores[cell] ?? 0) ** 2)));
  });
  const ratios = bases.map((_, n) => rounded((values[n] ?? 0) / (floor[n] ?? 1))).join(" · ");
  const title = t("Singular values");
  return (
    <Figure
      title={title}
      hint={t("Large dots are kept, and those below them are the selected cells’ part.")}
    >
      <Plot
        label={title}
        levels={Array.from({ length: decades + 1 }, (_, n) => [
          n / decades,
          rounded(10 ** (low + n)),
        ])}
        stops={points.flatMap(([across], n): Tick[] => (n % 10 ? [] : [[across, String(n + 1)]]))}
        caption={floor.length ? t("Over the dashed noise floor: {{ratios}}", { ratios }) : ""}
        onPick={([across]) =>
          onSelect(byComponent(figures, nearest(kept, ([own]) => Math.abs(own - across)) ?? 0))
        }
      >
        {floor.length > 0 && <path data-look="floor" d={lineThrough(floor.map(place))} />}
        <path data-dots="small" d={dots(points)} />
        <path data-dots="large" d={dots(kept)} />
        {selection.cells.size > 0 && (
          <path data-dots="small" data-look="selected" d={dots(ofSelected.map(place))} />
        )}
      </Plot>
    </Figure>
  );
}
