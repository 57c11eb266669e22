import { Link } from "wouter";
import { annotateAddress, cropAddress } from "../annotation/addresses";
import type { Schemas } from "../api/client";
import styles from "./Models.module.css";

const KINDS = { false: "Most confident false findings", missed: "Most overlooked labels" };
/** A picture shows this many times the object's own size. */
const CONTEXT = 2.5;
const SIZE_RANGE_PX = [32, 512] as const;

/** Each picture opens in its field, where a wrong label can be put right. */
export function Mistakes({ mistakes }: { mistakes: Schemas["Mistake"][] }) {
  if (!mistakes.length) return <p className="muted">It made no error on your sites’ slides.</p>;
  return Object.entries(KINDS).map(([kind, title]) => {
    const own = mistakes.filter((mistake) => mistake.kind === kind);
    if (!own.length) return null;
    return (
      <div key={kind} className="stack tight">
        <h3>{title}</h3>
        <ul className={styles.mistakes} aria-label={title}>
          {own.map(({ slide, field, x, y, size_px: sizePx, score }, index) => {
            const [least, most] = SIZE_RANGE_PX;
            const size = sizePx ? Math.min(Math.max(CONTEXT * sizePx, least), most) : undefined;
            return (
              <li key={index}>
                <Link href={annotateAddress(slide, { field, x, y })}>
                  <img src={cropAddress(field, { x, y, size })} alt="" loading="lazy" />
                  <small>Score {score.toFixed(2)}</small>
                </Link>
              </li>
            );
          })}
        </ul>
      </div>
    );
  });
}
