import { TrendingDown, TrendingUp } from "lucide-react";
import { Chart, type Point } from "../models/Chart";
import { AssayTitle } from "../slides/AssayTitle";
import { rounded } from "../ui/format";
import { Badge } from "../ui/Status";
import styles from "./Fleet.module.css";
import type { Trend } from "./queries";
import { DAY_MS, MEASURES } from "./states";

const SHOWN_WEEKS = 9;

function spell({ measure }: Trend, value: number | null): string {
  if (value === null) return "no slide";
  return measure === "rejected_share" ? `${Math.round(100 * value)}%` : rounded(value);
}

/** From zero, so that a steady measure looks steady. */
function layOut({ days }: Trend): { points: Point[]; top: number } {
  const top = 1.2 * Math.max(...days.map(({ mean }) => mean)) || 1;
  const age = (day: string) => (Date.now() - Date.parse(day)) / ((7 * SHOWN_WEEKS + 1) * DAY_MS);
  return { points: days.map(({ day, mean }) => [1 - age(day), mean / top]), top };
}

function Drift({ trend }: { trend: Trend }) {
  const rose = (trend.recent ?? 0) > (trend.usual ?? 0);
  const icon = rose ? TrendingUp : TrendingDown;
  return trend.has_drifted && <Badge tone="caution" icon={icon} title="Drifting" />;
}

function Title({ trend, among }: { trend: Trend; among: Trend[] }) {
  const hasOthers = among.some(({ assay }) => assay !== trend.assay);
  return (
    <span>
      {MEASURES[trend.measure]} <small>{hasOthers && <AssayTitle name={trend.assay} />}</small>
    </span>
  );
}

export function Sparklines({ trends }: { trends: Trend[] }) {
  if (!trends.length) return <p className="muted">No slide in {SHOWN_WEEKS} weeks.</p>;
  return (
    <ul className={styles.sparklines} aria-label="Trends">
      {trends.map((trend) => {
        const places = layOut(trend).points.map(([across, up]) => `${across},${1 - up}`);
        return (
          <li key={trend.assay + trend.measure}>
            <Title trend={trend} among={trends} />
            <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden>
              <polyline points={places.join(" ")} />
              <path d={`M${places.at(-1) ?? ""}h0`} />
            </svg>
            <span className="row">
              {spell(trend, trend.recent)} <Drift trend={trend} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}

export function TrendCharts({ trends }: { trends: Trend[] }) {
  if (!trends.length) return <Sparklines trends={trends} />;
  return (
    <div className={styles.charts}>
      {trends.map((trend) => {
        const { points, top } = layOut(trend);
        const levels = `This week: ${spell(trend, trend.recent)}. Before: ${spell(trend, trend.usual)}.`;
        return (
          <div key={trend.assay + trend.measure} className="stack tight">
            <h3 className="row spread">
              <Title trend={trend} among={trends} /> <Drift trend={trend} />
            </h3>
            <Chart
              lines={[{ points, dots: points.slice(-1) }]}
              levels={[spell(trend, top), spell(trend, top / 2), "0"]}
              stops={[`${SHOWN_WEEKS} weeks ago`, "Today"]}
              label={`${MEASURES[trend.measure]}, day by day`}
              caption={`${levels}${trend.has_drifted === null ? " Too few slides to judge." : ""}`}
            />
          </div>
        );
      })}
    </div>
  );
}
