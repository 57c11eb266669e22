import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Facts } from "../ui/Facts";
import { formatNumber, heading } from "../ui/format";
import styles from "./Reviews.module.css";

const twoDecimals = (number: number) =>
  formatNumber(number, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

interface Props {
  rows: string;
  columns: string;
  agreement: Schemas["Agreement"];
}

export function AgreementCard({ rows, columns, agreement }: Props) {
  const { categories, table, count, observed, kappa, kappa_interval } = agreement;
  const [low, high] = kappa_interval?.map(twoDecimals) ?? [];
  const share = formatNumber(observed ?? 0, { style: "percent" });
  return (
    <section className="card padded stack tight">
      <h2>{t("{{first}} and {{second}}", { first: rows, second: columns })}</h2>
      <table className={styles.agreement}>
        <thead>
          <tr>
            <td />
            <th colSpan={categories.length}>{columns}</th>
          </tr>
          <tr>
            <th>{rows}</th>
            {categories.map((category) => (
              <th key={category}>{heading(category)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {categories.map((category, row) => (
            <tr key={category}>
              <th scope="row">{heading(category)}</th>
              {table[row]?.map((number, column) => (
                <td key={column} data-agrees={row === column}>
                  {formatNumber(number)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Facts
        facts={[
          [t("Agreement"), t("{{share}} of {{total}}", { share, total: count })],
          [
            t("Kappa"),
            kappa === null ? t("Undefined: every answer is the same") : twoDecimals(kappa),
          ],
          [t("95% interval"), low && high && t("{{low}} to {{high}}", { low, high })],
        ]}
      />
    </section>
  );
}
