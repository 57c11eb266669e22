import { useMutation } from "@tanstack/react-query";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { formatNumber } from "../ui/format";
import { parseNumber } from "./numbers";

interface Props {
  inputs: Schemas["Input"][];
  /** Names of the inputs that are still wanted. */
  asked?: string[];
  readOnly?: boolean;
  save: (values: Record<string, number>) => Promise<unknown>;
}

const plain = (number: number | null) =>
  number === null ? "" : formatNumber(number, { useGrouping: false, maximumFractionDigits: 9 });

/** An assay's measurements or rules. What is left empty is cleared. */
export function NumberForm({ inputs, asked = [], readOnly, save }: Props) {
  const saving = useMutation({
    mutationFn: (value: (name: string) => string) => {
      const filled = inputs.filter(({ name }) => value(name).trim());
      const entries = filled.map(({ name, is_whole }) => {
        const text = value(name);
        const number = parseNumber(text, is_whole);
        if (number !== undefined) return [name, number] as const;
        throw new Error(t("“{{text}}” is unclear. Write a number such as 5600 or 7.5.", { text }));
      });
      return save(Object.fromEntries(entries));
    },
  });
  return (
    <Form onSubmit={saving.mutate}>
      {inputs.map((input) => (
        <Input
          key={`${input.name} ${input.value}`}
          label={input.title}
          name={input.name}
          hint={`${input.description}. ${asked.includes(input.name) ? t("The result needs this.") : ""}`}
          defaultValue={plain(input.value)}
          placeholder={plain(input.default)}
          inputMode={input.is_whole ? "numeric" : "decimal"}
          autoComplete="off"
          readOnly={readOnly}
        />
      ))}
      <ErrorNotice error={saving.error} />
      {!readOnly && (
        <div className="row">
          <Button type="submit" disabled={saving.isPending}>
            {t("Save")}
          </Button>
          <span role="status">{saving.isSuccess && t("Saved.")}</span>
        </div>
      )}
    </Form>
  );
}
