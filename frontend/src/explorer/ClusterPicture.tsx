import { t } from "../i18n";
import { heading } from "../ui/format";
import { Segments } from "../viewer/Segments";
import styles from "./Explorer.module.css";
import { type Figures, type Linked, membersOf, nearest, picked } from "./figures";
import { Figure, picking } from "./Plot";

export const pictureAddress = (field: string, mode: string) =>
  `/api/v1/fields/${field}/true-colour/${mode}/`;

/** The paper's triangle, square and circle, so that colour alone need not tell clusters apart. */
export function marker(cluster: number, x: number, y: number, r: number): string {
  if (cluster === 0) return `M${x} ${y - 1.5 * r}l${1.4 * r} ${2.4 * r}h${-2.8 * r}z`;
  if (cluster === 1) return `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`;
  return `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
}

function markers({ boxes, clusters }: Figures, cells: Iterable<number>): string {
  return Array.from(cells, (cell) => {
    const [x = 0, y = 0, width = 0] = boxes[cell] ?? [];
    return marker(clusters[cell] ?? 0, x, y, 0.55 * width);
  }).join("");
}

interface Props extends Linked {
  field: string;
  mode: string;
  onMode: (mode: string) => void;
}

export function ClusterPicture({ field, mode, onMode, figures, selection, onSelect }: Props) {
  const { width, height, boxes } = figures;
  const title = t("Clusters on the image");
  return (
    <Figure
      title={title}
      hint={t("Click a cell. With Shift, a click in any figure adds or removes.")}
    >
      <Segments
        label={t("Mode")}
        options={[...new Set(figures.modes)].map((own) => ({
          title: heading(own),
          checked: own === mode,
          onChoose: () => onMode(own),
        }))}
      />
      <svg
        className={styles.picture}
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label={title}
        data-has-selection={selection.cells.size > 0}
        onClick={picking(([across, up], adds) => {
          const cell = nearest(
            boxes,
            ([x = 0, y = 0, side = 1]) =>
              Math.hypot(x - across * width, y - (1 - up) * height) / side,
            0.75,
          );
          onSelect(picked(selection, cell === undefined ? [] : [cell], adds));
        })}
      >
        <image
          href={pictureAddress(field, mode)}
          {...{ width, height }}
          preserveAspectRatio="none"
        />
        {membersOf(figures).map((cells, cluster) => (
          <path key={cluster} data-cluster={cluster} d={markers(figures, cells)} />
        ))}
        <path data-halo d={markers(figures, selection.cells)} />
        <path data-look="selected" d={markers(figures, selection.cells)} />
      </svg>
    </Figure>
  );
}
