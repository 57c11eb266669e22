import { useMutation, useQuery } from "@tanstack/react-query";
import { Microscope as MicroscopeIcon, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { SiteSelect } from "../account/SiteSelect";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import { describeBacklog } from "./Backlog";
import { presence } from "./presence";
import { type Microscope, microscopesQuery, useAdministeredSites } from "./queries";

export function MicroscopesPage() {
  const microscopes = useQuery(microscopesQuery);
  const [isAdding, setAdding] = useState(false);
  const add = useAdministeredSites().length > 0 && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      {t("Add a microscope")}
    </Button>
  );
  return (
    <Page title={t("Microscopes")} actions={add}>
      {!microscopes.data ? (
        <Unloaded what={t("the microscopes")} query={microscopes} />
      ) : microscopes.data.length ? (
        <MicroscopeTable microscopes={microscopes.data} />
      ) : (
        <Placeholder icon={MicroscopeIcon} title={t("No microscopes yet")}>
          {t("A site’s admin adds a microscope here, then enrols its PC with a one-time code.")}
        </Placeholder>
      )}
      {isAdding && <AddMicroscope onClose={() => setAdding(false)} />}
    </Page>
  );
}

function MicroscopeTable({ microscopes }: { microscopes: Microscope[] }) {
  return (
    <div className="card">
      <table aria-label={t("Microscopes")}>
        <thead>
          <tr>
            <th>{t("Microscope")}</th>
            <th>{t("Link")}</th>
            <th className="wide-only">{t("Backlog")}</th>
            <th className="wide-only">{t("Calibrated")}</th>
          </tr>
        </thead>
        <tbody>
          {microscopes.map((it) => (
            <tr key={it.id}>
              <td>
                <Link href={`/microscopes/${it.id}`}>{it.name}</Link>
                <br />
                <small>{it.site_name}</small>
              </td>
              <td>
                <Badge {...presence(it)} />
                <br />
                <small>
                  {it.is_online
                    ? it.status?.controller &&
                      t("{{name}} has control", { name: it.status.controller })
                    : it.last_contact_at && formatTime(it.last_contact_at)}
                </small>
              </td>
              <td className="wide-only">{it.status && describeBacklog(it.status.spool)}</td>
              <td className="wide-only">
                {it.calibrated_at ? formatTime(it.calibrated_at) : t("Never")}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function AddMicroscope({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const add = useMutation({
    mutationFn: (value: (name: string) => string) =>
      answer(
        api.POST("/api/v1/microscopes/", { body: { name: value("name"), site: value("site") } }),
      ),
    onSuccess: ({ id }) => navigate(`/microscopes/${id}`),
  });
  return (
    <Dialog title={t("Add a microscope")} onClose={onClose}>
      <Form onSubmit={add.mutate}>
        <Input label={t("Name")} name="name" maxLength={100} required />
        <SiteSelect sites={useAdministeredSites()} simulated={false} />
        <ErrorNotice error={add.error} />
        <div>
          <Button type="submit" variant="primary" disabled={add.isPending}>
            {t("Add")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
