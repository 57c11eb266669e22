import { useQuery } from "@tanstack/react-query";
import { useMe } from "../account/me";
import type { Schemas } from "../api/client";
import { PickList } from "../models/PickList";
import { microscopesQuery } from "../models/queries";
import { Checkbox, Input, Select } from "../ui/Form";
import styles from "./Training.module.css";

export type Criteria = Schemas["CriteriaRequest"];

export const LABEL_STATES = {
  complete: "Fully labelled",
  settled: "Fully labelled, with no conflict",
  expert: "By experts, with no conflict",
};
const SHARES = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3];

interface Props {
  criteria: Criteria;
  onChange: (change: Partial<Criteria>) => void;
}

export function FieldChoice({ criteria, onChange }: Props) {
  const { sites } = useMe();
  const microscopes = useQuery(microscopesQuery).data ?? [];
  const day = (name: "first_day" | "last_day") => ({
    type: "date",
    value: criteria[name] ?? "",
    onChange: (event: { target: HTMLInputElement }) =>
      onChange({ [name]: event.target.value || null }),
  });
  return (
    <>
      {sites.length > 1 && (
        <PickList
          title="Only these sites"
          choices={sites}
          chosen={criteria.sites ?? []}
          onChange={(ids) => onChange({ sites: ids })}
        />
      )}
      {microscopes.length > 0 && (
        <PickList
          title="Only these microscopes"
          choices={microscopes.map(({ id, name, site_name }) => ({ id, name, hint: site_name }))}
          chosen={criteria.microscopes ?? []}
          onChange={(ids) => onChange({ microscopes: ids })}
        />
      )}
      <div className="row">
        <Input label="From" {...day("first_day")} />
        <Input label="Until" {...day("last_day")} />
        <Select
          label="Label state"
          value={criteria.label_state}
          onChange={({ target }) =>
            onChange({ label_state: target.value as Criteria["label_state"] })
          }
        >
          {Object.entries(LABEL_STATES).map(([state, title]) => (
            <option key={state} value={state}>
              {title}
            </option>
          ))}
        </Select>
      </div>
    </>
  );
}

export function SplitChoice({ criteria, onChange }: Props) {
  const microscopes = useQuery(microscopesQuery).data ?? [];
  const share = (name: "validation_share" | "test_share", label: string) => (
    <Select
      label={label}
      value={criteria[name]}
      onChange={({ target }) => onChange({ [name]: Number(target.value) })}
    >
      {SHARES.map((each) => (
        <option key={each} value={each}>
          {Math.round(100 * each)}% of slides
        </option>
      ))}
    </Select>
  );
  return (
    <details className={styles.more}>
      <summary>Split and simulated slides</summary>
      <div className="stack">
        <div className="row">
          {share("validation_share", "Validation")}
          {share("test_share", "Test")}
          <Select
            label="Hold out a microscope"
            hint="All its slides go to the test."
            value={criteria.held_out_microscope ?? ""}
            onChange={({ target }) => onChange({ held_out_microscope: target.value || null })}
          >
            <option value="">None</option>
            {microscopes.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </div>
        <Checkbox
          label="Mix in simulated slides"
          hint="Otherwise they are taken only where no real slide matches."
          checked={criteria.mix_in_simulated ?? false}
          onChange={({ target }) => onChange({ mix_in_simulated: target.checked })}
        />
      </div>
    </details>
  );
}
