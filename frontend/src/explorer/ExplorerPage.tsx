import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, Undo2 } from "lucide-react";
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import type { SlideProps } from "../annotation/routes";
import { useWorkspace, type Workspace } from "../annotation/workspace";
import { answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { isUnfinished } from "../jobs/live";
import type { Field } from "../slides/queries";
import { SIMULATED } from "../slides/states";
import { Button, ButtonLink, IconButton } from "../ui/Button";
import { Page } from "../ui/Page";
import { Loading, Placeholder, Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { Explorer } from "./Explorer";
import styles from "./Explorer.module.css";

const POLL_MS = 1000;

export function ExplorerPage({ slide, fields }: SlideProps) {
  const workspace = useWorkspace(slide);
  const [address, setAddress] = useSearchParams();
  const field = fields.find(({ id }) => id === address.get("field")) ?? fields[0];
  const { done } = workspace.labels.history.useValue();
  const undo = () => void workspace.labels.travel("undo");
  useShortcut("undo", undo);
  const actions = (
    <div className="row">
      {slide.simulated && <Badge {...SIMULATED} />}
      <select
        className={styles.field}
        aria-label={t("Field")}
        value={field.id}
        onChange={({ target }) => setAddress({ field: target.value }, { replace: true })}
      >
        {fields.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      {workspace.mayLabel && (
        <IconButton icon={Undo2} label={t("Undo")} disabled={!done.length} onClick={undo} />
      )}
      <ButtonLink href={`/slides/${slide.id}?field=${field.id}`}>
        {t("Back to the slide")}
      </ButtonLink>
    </div>
  );
  return (
    <Page title={`${slide.accession_number} · ${t("Spectra")}`} actions={actions}>
      <OfField key={field.id} {...{ workspace, field }} />
    </Page>
  );
}

/** A worker computes a field's figures when they are first looked at. */
function OfField({ workspace, field }: { workspace: Workspace; field: Field }) {
  const params = { path: { id: field.id } };
  const queryKey = ["exploration", field.id];
  const query = useQuery({
    queryKey,
    queryFn: () => answer(api.GET("/api/v1/fields/{id}/exploration/", { params })),
    staleTime: Infinity,
    refetchInterval: ({ state: { data } }) =>
      data?.job && !data.figures && isUnfinished(data.job) ? POLL_MS : false,
  });
  const { mutate: compute, error } = useMutation({
    mutationFn: () => answer(api.POST("/api/v1/fields/{id}/exploration/", { params })),
    onSuccess: (state) => queryClient.setQueryData(queryKey, state),
  });
  const { job, figures } = query.data ?? {};
  useEffect(() => {
    if (job === null) compute();
  }, [job, compute]);

  if (figures) return <Explorer {...{ workspace, field, figures }} />;
  if (!query.data) return <Unloaded what={t("the spectra")} query={query} />;
  if (!error && (!job || isUnfinished(job))) return <Loading what={t("the spectra")} />;
  return (
    <Placeholder
      icon={CircleAlert}
      title={t("This field cannot be explored")}
      action={<Button onClick={() => compute()}>{t("Try again")}</Button>}
    >
      {error?.message ?? job?.reason}
    </Placeholder>
  );
}
