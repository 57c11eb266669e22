import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { CircleX, Snowflake, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { answer, api, type Schemas } from "../api/client";
import { refreshModels } from "../models/queries";
import { toggled } from "../models/toggled";
import { AssaySelect } from "../slides/AssaySelect";
import { assaysQuery } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { Checkbox, ErrorNotice, Form, Input, Select } from "../ui/Form";
import { count, heading } from "../ui/format";
import { Unloaded } from "../ui/Placeholder";
import { Notice } from "../ui/Status";
import { Balance } from "./Balance";
import { type Criteria, FieldChoice, SplitChoice } from "./CriteriaInputs";
import { ManagerForm } from "./ManagerForm";
import { previewQuery } from "./queries";
import styles from "./Training.module.css";

export function FreezePage() {
  const assays = useQuery(assaysQuery);
  const [name, setName] = useState<string>();
  const assay = assays.data?.find((each) => each.name === name) ?? assays.data?.[0];
  if (!assay) return <Unloaded what="the form" query={assays} />;
  return (
    <ManagerForm title="Freeze a dataset">
      <AssaySelect value={assay.name} onChange={(event) => setName(event.target.value)} />
      <FreezeForm key={assay.name} assay={assay} />
    </ManagerForm>
  );
}

function FreezeForm({ assay }: { assay: Schemas["Assay"] }) {
  const [, navigate] = useLocation();
  const [criteria, setCriteria] = useState<Criteria>({
    assay: assay.name as Criteria["assay"],
    classes: assay.classes,
    label_state: "complete",
    validation_share: 0.15,
    test_share: 0.2,
  });
  const change = (part: Partial<Criteria>) => setCriteria({ ...criteria, ...part });
  const preview = useQuery({ ...previewQuery(criteria), placeholderData: keepPreviousData });
  const freeze = useMutation({
    mutationFn: (value: (name: string) => string) =>
      answer(api.POST("/api/v1/datasets/", { body: { ...criteria, title: value("title") } })),
    onSuccess: async ({ id }) => {
      await refreshModels();
      navigate(`/models/datasets/${id}`, { replace: true });
    },
  });
  const found = preview.data;
  const isReady = found && !found.refusal;
  return (
    <Form onSubmit={freeze.mutate}>
      <FieldChoice criteria={criteria} onChange={change} />
      {found && <FoundChoice found={found} criteria={criteria} onChange={change} />}
      <SplitChoice criteria={criteria} onChange={change} />
      {found && <Verdict {...found} />}
      <Input
        label="Name"
        name="title"
        hint="Users at every site can read it."
        maxLength={120}
        autoComplete="off"
        required
      />
      <ErrorNotice error={freeze.error ?? preview.error} />
      <div className="row">
        <Button
          type="submit"
          variant="primary"
          icon={Snowflake}
          disabled={freeze.isPending || !isReady}
        >
          {isReady ? `Freeze ${count(found.field_count, "field")}` : "Freeze"}
        </Button>
        <ButtonLink href="/models" variant="quiet">
          Cancel
        </ButtonLink>
      </div>
    </Form>
  );
}

interface FoundProps {
  found: Schemas["DatasetPreview"];
  criteria: Criteria;
  onChange: (change: Partial<Criteria>) => void;
}

/** Choices among what the matching fields turn out to hold. */
function FoundChoice({ found, criteria: { classes = [], light }, onChange }: FoundProps) {
  const [labels, lights] = [Object.entries(found.label_counts), Object.entries(found.light_counts)];
  return (
    <>
      {labels.length > 0 && (
        <fieldset>
          <legend>Classes</legend>
          <div className={styles.classes}>
            {labels.map(([name, number]) => (
              <Checkbox
                key={name}
                label={heading(name)}
                hint={count(number, "label")}
                checked={classes.includes(name)}
                onChange={() => onChange({ classes: toggled(classes, name) })}
              />
            ))}
          </div>
        </fieldset>
      )}
      {(lights.length > 1 || light) && (
        <Select
          label="Kind of capture"
          value={light ?? ""}
          onChange={({ target }) => onChange({ light: target.value })}
        >
          <option value="">The commonest</option>
          {lights.map(([kind, fields]) => (
            <option key={kind} value={kind}>
              {heading(kind)}: {count(fields, "field")}
            </option>
          ))}
        </Select>
      )}
    </>
  );
}

function Verdict({ refusal, left_out: leftOut, balance }: Schemas["DatasetPreview"]) {
  const reasons = Object.entries(leftOut);
  return (
    <>
      {refusal ? (
        <Notice tone="danger" icon={CircleX} title="These cannot make a dataset">
          {refusal}
        </Notice>
      ) : (
        <Balance balance={balance} />
      )}
      {reasons.length > 0 && (
        <Notice tone="caution" icon={TriangleAlert} title="Left out">
          {reasons.map(([reason, fields]) => (
            <p key={reason}>
              {count(fields, "field")}: {reason}
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}
