import { TriangleAlert } from "lucide-react";
import { Facts } from "../ui/Facts";
import { heading, words } from "../ui/format";
import { Notice } from "../ui/Status";
import styles from "./Models.module.css";
import type { Model } from "./queries";

/** Where a model came from, and how far it can be trusted. */
export function ModelCard({ model }: { model: Model }) {
  const { card, classes, threshold, sha256 } = model;
  const scores = Object.entries(card.scores ?? {}).filter(([name]) => name !== "threshold");
  return (
    <>
      <Notice tone="caution" icon={TriangleAlert} title="Limits">
        <p>Its findings are only candidates for review, whatever its scores.</p>
        {card.limits?.map((limit) => (
          <p key={limit}>{limit}</p>
        ))}
      </Notice>
      {scores.length > 0 && (
        <section className="stack tight">
          <h3>Validation scores{card.simulated && ", simulated"}</h3>
          <dl className={styles.scores}>
            {scores.map(([name, score]) => (
              <div key={name}>
                <dt>{name.length <= 3 ? name.toUpperCase() : heading(name)}</dt>
                <dd>{score.toFixed(3)}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
      <Facts
        facts={[
          ["Finds", classes.map(words).join(", ")],
          ["Threshold", threshold.toFixed(2)],
          ["Trained on", card.data],
          ["Credit", card.credit],
          ["Validation", card.split],
          ["Command", card.command && <code>{card.command}</code>],
          ["SHA-256", <code>{sha256}</code>],
        ]}
      />
    </>
  );
}
