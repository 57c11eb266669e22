import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { count, formatNumber } from "../ui/format";
import { CALLS } from "./calls";
import styles from "./Dashboard.module.css";

type Figures = Schemas["Dashboard"];

const KINDS = [
  ["positive", CALLS.positive.title],
  ["negative", CALLS.negative.title],
  ["low", CALLS.low.title],
  ["normal", CALLS.normal.title],
  ["high", CALLS.high.title],
  ["insufficient", CALLS.insufficient.title],
  ["unsigned", t("Not signed")],
] as const;

const percent = (share: number | null) =>
  share === null ? "–" : formatNumber(share, { style: "percent" });

function duration(minutes: number | null): string {
  if (minutes === null) return "–";
  const [unit, amount] = minutes < 120 ? ["minute", Math.ceil(minutes)] : ["hour", minutes / 60];
  return formatNumber(amount, { style: "unit", unit, maximumFractionDigits: 1 });
}

export function Dashboard({ figures }: { figures: Figures }) {
  const { calls, positivity_interval: interval, recheck } = figures;
  const span = interval?.map(percent).join(" – ");
  const kappa =
    recheck.kappa === null ? "–" : formatNumber(recheck.kappa, { maximumFractionDigits: 2 });
  const tiles = [
    [
      t("Slides"),
      formatNumber(figures.slide_count),
      t("Not signed: {{number}}", { number: formatNumber(calls.unsigned) }),
    ],
    [
      t("Positivity"),
      percent(figures.positivity),
      span
        ? `${calls.positive} / ${calls.positive + calls.negative} · ${t("95% interval {{span}}", { span })}`
        : t("No signed positive or negative yet"),
    ],
    [
      t("Median turnaround"),
      duration(figures.median_turnaround_minutes),
      t("From receipt to signature. Nine in ten within: {{time}}", {
        time: duration(figures.slow_turnaround_minutes),
      }),
    ],
    [
      t("Re-check agreement"),
      percent(recheck.observed),
      recheck.count
        ? `${count(recheck.count, "slide")} · kappa ${kappa}`
        : t("No slide has been read again yet"),
    ],
  ];
  return (
    <>
      <dl className={styles.tiles}>
        {tiles.map(([name, value, detail]) => (
          <div key={name} className="card padded">
            <dt className="muted">{name}</dt>
            <dd className={styles.value}>{value}</dd>
            <dd>
              <small>{detail}</small>
            </dd>
          </div>
        ))}
      </dl>
      <Volume figures={figures} />
      {recheck.count > 0 && <Recheck table={recheck.table} />}
    </>
  );
}

function Volume({ figures: { days, calls } }: { figures: Figures }) {
  const total = (day: Figures["days"][number]) => KINDS.reduce((sum, [kind]) => sum + day[kind], 0);
  const most = Math.max(1, ...days.map(total));
  return (
    <section className="card padded stack tight">
      <h2>{t("Slides by day")}</h2>
      <small>{most}</small>
      <svg
        className={styles.chart}
        viewBox={`0 0 ${days.length} ${most}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={t("Slides by day")}
      >
        {days.map((day, column) => (
          <g key={day.day}>
            <title>{`${day.day}: ${count(total(day), "slide")}`}</title>
            {KINDS.map(([kind], index) => (
              <rect
                key={kind}
                data-kind={kind}
                x={column + 0.1}
                width={0.8}
                y={most - KINDS.slice(0, index + 1).reduce((sum, [each]) => sum + day[each], 0)}
                height={day[kind]}
              />
            ))}
          </g>
        ))}
      </svg>
      <div className="row spread">
        <small>{days[0]?.day}</small>
        <small>{days.at(-1)?.day}</small>
      </div>
      <ul className={styles.legend}>
        {KINDS.filter(([kind]) => calls[kind]).map(([kind, title]) => (
          <li key={kind} data-kind={kind}>
            {title} {formatNumber(calls[kind])}
          </li>
        ))}
      </ul>
    </section>
  );
}

function Recheck({ table }: { table: number[][] }) {
  return (
    <section className="card padded stack tight">
      <h2>{t("Blind re-checks")}</h2>
      <table>
        <thead>
          <tr>
            <td />
            <th>{t("Read as positive")}</th>
            <th>{t("Read as negative")}</th>
          </tr>
        </thead>
        <tbody>
          {[t("Signed positive"), t("Signed negative")].map((name, row) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {table[row]?.map((number, column) => (
                <td key={column}>{number}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
