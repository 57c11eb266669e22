import { TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Facts } from "../ui/Facts";
import { formatNumber, heading } from "../ui/format";
import { Notice } from "../ui/Status";
import styles from "./Exchange.module.css";
import { LABEL_FORMATS, type LabelFormat } from "./formats";

const UNCHOSEN = "?";

interface Props {
  found: Schemas["Imported"];
  example?: Field;
  classes: Record<string, string>;
  onMap: (classes: Record<string, string>) => void;
}

export function ImportPreview({ found, example, classes, onMap }: Props) {
  const formats = found.formats.map((format) => LABEL_FORMATS[format as LabelFormat]);
  const used = found.classes.filter(({ count }) => count > 0);
  return (
    <>
      <div className={styles.summary}>
        {example && <Example field={example} labels={found.example_labels} />}
        <Facts
          facts={[
            [t("Format"), formats.join(", ")],
            [t("Fields"), formatNumber(found.field_count)],
            [t("New labels"), formatNumber(found.new_count)],
            [t("Here already"), found.existing_count && formatNumber(found.existing_count)],
          ]}
        />
      </div>
      {used.length > 0 && (
        <table className={styles.classes}>
          <thead>
            <tr>
              <th>{t("Class in the file")}</th>
              <th>{t("Labels")}</th>
              <th>{t("Becomes")}</th>
            </tr>
          </thead>
          <tbody>
            {used.map(({ name, count, becomes }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{formatNumber(count)}</td>
                <td>
                  <select
                    aria-label={t("{{name}} becomes", { name })}
                    value={(Object.hasOwn(classes, name) ? classes[name] : becomes) ?? UNCHOSEN}
                    onChange={(event) => onMap({ ...classes, [name]: event.target.value })}
                  >
                    <option value={UNCHOSEN} disabled>
                      {t("Choose a class")}
                    </option>
                    {found.choices.map((choice) => (
                      <option key={choice} value={choice}>
                        {heading(choice)}
                      </option>
                    ))}
                    <option value="">{t("Leave out")}</option>
                  </select>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {found.problems.length > 0 && (
        <Notice tone="caution" icon={TriangleAlert} title={t("Nothing can be imported yet")}>
          {found.problems.map((problem) => (
            <p key={problem}>{problem}</p>
          ))}
        </Notice>
      )}
    </>
  );
}

/** Shows at a glance whether the places fit the picture. */
function Example({ field, labels }: { field: Field; labels: Schemas["PreviewedLabel"][] }) {
  const { width = 1, height = 1 } = field.capture ?? {};
  const least = Math.max(width, height) / 60;
  return (
    <figure className={styles.example}>
      <svg
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label={t("The labels on their field")}
      >
        <image href={`/api/v1/fields/${field.id}/thumbnail/`} width={width} height={height} />
        {labels.map(({ x, y, ...box }, index) => {
          const [across, down] = [
            Math.max(box.width ?? 0, least),
            Math.max(box.height ?? 0, least),
          ];
          if (x === null || y === null) return null;
          return (
            <rect key={index} x={x - across / 2} y={y - down / 2} width={across} height={down} />
          );
        })}
      </svg>
      <figcaption>
        <small>{field.name}</small>
      </figcaption>
    </figure>
  );
}
