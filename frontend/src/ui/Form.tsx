import { CircleAlert } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import styles from "./Form.module.css";
import { Notice } from "./Status";

interface Caption {
  label: string;
  hint?: string;
}

function Captioned({ id, label, hint, children }: Caption & { id: string; children: ReactNode }) {
  return (
    <div className={styles.captioned}>
      <label htmlFor={id}>{label}</label>
      {children}
      <small id={`${id}-hint`}>{hint}</small>
    </div>
  );
}

export function Input({ label, hint, ...rest }: Caption & ComponentProps<"input">) {
  const id = useId();
  return (
    <Captioned id={id} label={label} hint={hint}>
      <input id={id} aria-describedby={`${id}-hint`} {...rest} />
    </Captioned>
  );
}

export function Select({ label, hint, ...rest }: Caption & ComponentProps<"select">) {
  const id = useId();
  return (
    <Captioned id={id} label={label} hint={hint}>
      <select id={id} aria-describedby={`${id}-hint`} {...rest} />
    </Captioned>
  );
}

export function Checkbox({ label, hint, ...rest }: Caption & ComponentProps<"input">) {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" {...rest} />
      <span>
        {label} <small>{hint}</small>
      </span>
    </label>
  );
}

interface FormProps {
  /** Gets a function that returns the text of the control with that name. */
  onSubmit: (value: (name: string) => string) => void;
  children: ReactNode;
}

export function Form({ onSubmit, children }: FormProps) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        onSubmit((name) => (values.get(name) as string | null) ?? "");
      }}
    >
      {children}
    </form>
  );
}

export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="danger" icon={CircleAlert} title={error.message} />;
}
