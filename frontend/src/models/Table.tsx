import type { ReactNode } from "react";
import styles from "./Table.module.css";

interface Props {
  label: string;
  columns: string[];
  /** Its rows. */
  children: ReactNode;
}

/** Scrolls sideways where it must, also by keyboard. */
export function Table({ label, columns, children }: Props) {
  return (
    <div className={styles.scroller} tabIndex={0} role="group" aria-label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((column, index) =>
              column ? <th key={index}>{column}</th> : <td key={index} />,
            )}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
