import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Building2, Settings } from "lucide-react";
import { useSearchParams } from "wouter";
import { useMe } from "../account/me";
import { obviousSite } from "../account/SiteSelect";
import { withQuery } from "../annotation/addresses";
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { assaysQuery } from "../slides/queries";
import { ButtonLink, DownloadLink } from "../ui/Button";
import { ErrorNotice, Input, Select } from "../ui/Form";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Dashboard } from "./Dashboard";

/** A site's dashboard and register. What is chosen lives in the address. */
export function SitePage() {
  const { sites } = useMe();
  const [address, setAddress] = useSearchParams();
  const chosen = sites.find(({ id }) => id === address.get("site"));
  const site = chosen ?? obviousSite(sites, false) ?? sites[0];
  const id = site?.id ?? "";
  const given = (name: string) => address.get(name) || undefined;
  const query = {
    since: given("since"),
    until: given("until"),
    assay: given("assay") as Schemas["AssayEnum"] | undefined,
  };
  const assays = useQuery(assaysQuery).data;
  const figures = useQuery({
    queryKey: ["slides", "list", "dashboard", id, query],
    queryFn: () =>
      answer(api.GET("/api/v1/sites/{id}/dashboard/", { params: { path: { id }, query } })),
    placeholderData: keepPreviousData,
    enabled: Boolean(site),
  });
  if (!site) return <Placeholder icon={Building2} title={t("You belong to no site")} />;

  const choose = (name: string) => (event: { target: { value: string } }) =>
    setAddress({ ...Object.fromEntries(address), [name]: event.target.value }, { replace: true });
  const days = figures.data?.days;
  return (
    <Page
      title={t("Reports")}
      actions={
        <div className="row">
          <DownloadLink href={withQuery(`/api/v1/sites/${id}/register/`, query)}>
            {t("Register (CSV)")}
          </DownloadLink>
          <ButtonLink href={`/reports/settings/${id}`} icon={Settings}>
            {t("Settings")}
          </ButtonLink>
        </div>
      }
    >
      <search className="row">
        <Select label={t("Site")} value={id} onChange={choose("site")}>
          {sites.map((each) => (
            <option key={each.id} value={each.id}>
              {each.name}
            </option>
          ))}
        </Select>
        <Select label={t("Assay")} value={query.assay ?? ""} onChange={choose("assay")}>
          <option value="">{t("All assays")}</option>
          {assays?.map(({ name, title }) => (
            <option key={name} value={name}>
              {t(title)}
            </option>
          ))}
        </Select>
        <Input
          type="date"
          label={t("First day")}
          value={query.since ?? days?.[0]?.day ?? ""}
          onChange={choose("since")}
        />
        <Input
          type="date"
          label={t("Last day")}
          value={query.until ?? days?.at(-1)?.day ?? ""}
          onChange={choose("until")}
        />
      </search>
      {figures.data ? (
        <>
          <ErrorNotice error={figures.error} />
          {site.simulated && <p>{t("These figures are of simulated slides.")}</p>}
          <Dashboard figures={figures.data} />
        </>
      ) : (
        <Unloaded what={t("the figures")} query={figures} />
      )}
    </Page>
  );
}
