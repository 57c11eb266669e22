import { ImageOff } from "lucide-react";
import { useState } from "react";
import { withQuery } from "../annotation/addresses";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { heading } from "../ui/format";
import { useBlindFields } from "./BlindSlide";
import styles from "./Reviews.module.css";

const MORE_LIGHTS = ["off_axis", "dark_field", "phase_contrast_x"];

const addressOf = (question: string, light?: string) =>
  withQuery(`/api/v1/questions/${question}/cell/`, { light });

export function BlindCell({ question, next }: { question: string; next?: string }) {
  const offered = useBlindFields(question).data?.[0]?.lights ?? [];
  const [failed, setFailed] = useState<string>();
  if (failed === question) {
    return (
      <div className={styles.cell}>
        <Button icon={ImageOff} onClick={() => setFailed(undefined)}>
          {t("The picture did not load. Try again")}
        </Button>
      </div>
    );
  }
  const lights = MORE_LIGHTS.filter((light) => offered.includes(light));
  return (
    <div className={styles.views}>
      <div className={styles.cell}>
        {/* The next picture waits in place, so that a key shows it at once. */}
        {[question, next].map(
          (id) =>
            id && (
              <img
                key={id}
                src={addressOf(id)}
                alt={t("The cell to judge, in the middle")}
                hidden={id !== question}
                onError={() => setFailed(id)}
              />
            ),
        )}
      </div>
      {lights.length > 0 && (
        <div className={styles.lights}>
          {lights.map((light) => (
            <figure key={`${question} ${light}`}>
              <img src={addressOf(question, light)} alt="" />
              <figcaption>
                <small>{heading(light)}</small>
              </figcaption>
            </figure>
          ))}
        </div>
      )}
    </div>
  );
}
