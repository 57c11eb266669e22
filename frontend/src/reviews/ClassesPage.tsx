import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Archive, ArchiveRestore, Plus } from "lucide-react";
import { useState } from "react";
import { answer, api, queryClient, type Schemas } from "../api/client";
import { t } from "../i18n";
import { AssaySelect } from "../slides/AssaySelect";
import { assaysQuery } from "../slides/queries";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Select } from "../ui/Form";
import { heading } from "../ui/format";
import { Page } from "../ui/Page";
import { useExpertSites } from "./queries";
import styles from "./Reviews.module.css";

type Change = Schemas["ClassChangeRequest"];

const KINDS: { kind: Change["kind"]; title: string; newOne: string }[] = [
  { kind: "class", title: t("Classes"), newOne: t("New class") },
  { kind: "species", title: t("Species"), newOne: t("New species") },
  { kind: "stage", title: t("Stages"), newOne: t("New stage") },
];

export function ClassesPage() {
  const sites = useExpertSites();
  const firstAssay = useQuery(assaysQuery).data?.[0]?.name;
  const [chosen, setChosen] = useState<{ site?: string; assay?: string }>({});
  const site = chosen.site ?? sites[0]?.id;
  const assay = (chosen.assay ?? firstAssay) as Change["assay"] | undefined;
  const where = site && assay ? { site, assay } : undefined;
  const names = useQuery({
    queryKey: ["label classes", where],
    queryFn: where
      ? () => answer(api.GET("/api/v1/label-classes/", { params: { query: where } }))
      : skipToken,
  });
  const change = useMutation({
    mutationFn: (body: Change) => answer(api.POST("/api/v1/label-classes/", { body })),
    onSuccess: () => queryClient.invalidateQueries(),
  });
  return (
    <Page title={t("Classes")} width="narrow">
      <p className="muted">
        {t("A retired name is no longer offered. Its labels stay as they are.")}
      </p>
      <div className="row">
        <Select
          label={t("Site")}
          onChange={(event) => setChosen({ ...chosen, site: event.target.value })}
        >
          {sites.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
        <AssaySelect onChange={(event) => setChosen({ ...chosen, assay: event.target.value })} />
      </div>
      <ErrorNotice error={change.error ?? names.error} />
      {where &&
        names.data &&
        KINDS.map(({ kind, title, newOne }) => (
          <section key={kind} className="card padded stack tight">
            <h2>{title}</h2>
            <ul className="plain-list">
              {names.data
                .filter((each) => each.kind === kind)
                .map(({ name, retired }) => (
                  <li key={name} className="row spread">
                    <span className={retired ? "muted" : undefined}>
                      {heading(name)} {retired && <small>{t("retired")}</small>}
                    </span>
                    <Button
                      variant="quiet"
                      icon={retired ? ArchiveRestore : Archive}
                      onClick={() => change.mutate({ ...where, kind, name, retired: !retired })}
                    >
                      {retired ? t("Restore") : t("Retire")}
                      <span className="visually-hidden"> {heading(name)}</span>
                    </Button>
                  </li>
                ))}
            </ul>
            <Form
              key={names.data.length}
              onSubmit={(value) =>
                change.mutate({ ...where, kind, name: value("name"), retired: false })
              }
            >
              <div className={styles.adding}>
                <input
                  name="name"
                  aria-label={newOne}
                  placeholder={newOne}
                  maxLength={100}
                  required
                />
                <Button type="submit" icon={Plus}>
                  {t("Add")}
                </Button>
              </div>
            </Form>
          </section>
        ))}
    </Page>
  );
}
