import { Microscope } from "lucide-react";
import styles from "./Thumbnail.module.css";

/** Takes null for a field that has no picture. */
export function Thumbnail({ fieldId }: { fieldId: string | null }) {
  return (
    <span className={styles.thumbnail}>
      {fieldId ? (
        <img src={`/api/v1/fields/${fieldId}/thumbnail/`} alt="" loading="lazy" />
      ) : (
        <Microscope />
      )}
    </span>
  );
}
