import { useMutation, useQuery } from "@tanstack/react-query";
import { EyeOff } from "lucide-react";
import { answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { AssayTitle } from "../slides/AssayTitle";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Adjudication } from "./Adjudication";
import { AgreementCard } from "./AgreementCard";
import { raterTitle, resultsQuery, type Sample, sampleQuery, sampleTitle } from "./queries";
import styles from "./Reviews.module.css";
import { mayRead, ReadButton } from "./Samples";

export function ResultsPage({ id }: { id: string }) {
  const query = useQuery(sampleQuery(id));
  const sample = query.data;
  if (!sample) return <Unloaded what={t("the sample")} query={query} />;
  return (
    <Page title={t("Agreement on {{sample}}", { sample: sampleTitle(sample) })}>
      <p className="muted">
        {sample.site_name} · <AssayTitle name={sample.assay} /> · {formatTime(sample.created_at)}
      </p>
      {mayRead(sample) ? <Withheld sample={sample} /> : <Compared sample={sample} />}
    </Page>
  );
}

function Withheld({ sample }: { sample: Sample }) {
  const waive = useMutation({
    mutationFn: () =>
      answer(api.POST("/api/v1/samples/{id}/waive/", { params: { path: { id: sample.id } } })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["samples"] }),
  });
  const actions = (
    <div className="row">
      <ReadButton sample={sample} />
      <Button disabled={waive.isPending} onClick={() => waive.mutate()}>
        {t("Show the answers")}
      </Button>
      <ErrorNotice error={waive.error} />
    </div>
  );
  return (
    <Placeholder icon={EyeOff} title={t("The answers are hidden from you")} action={actions}>
      {t("Once you have seen them, you can no longer read this sample.")}
    </Placeholder>
  );
}

function Compared({ sample }: { sample: Sample }) {
  const query = useQuery(resultsQuery(sample.id));
  const results = query.data;
  if (!results) return <Unloaded what={t("the results")} query={query} />;
  const names = results.raters.map((rater) => raterTitle(rater, sample));
  return (
    <>
      <div className={styles.agreements}>
        {results.comparisons.map(({ first, second, agreement }) => (
          <AgreementCard
            key={`${first} ${second}`}
            rows={names[first] ?? ""}
            columns={names[second] ?? ""}
            agreement={agreement}
          />
        ))}
      </div>
      <Adjudication sample={sample} items={results.items} names={names} />
    </>
  );
}
