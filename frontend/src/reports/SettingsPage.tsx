import { useQuery } from "@tanstack/react-query";
import { useMe } from "../account/me";
import { answer, api, queryClient, type Schemas } from "../api/client";
import { t } from "../i18n";
import { AssayTitle } from "../slides/AssayTitle";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { NumberForm } from "./NumberForm";

/** The rules by which each assay's results are worked out at one site. */
export function SettingsPage({ siteId: id }: { siteId: string }) {
  const site = useMe().sites.find((each) => each.id === id);
  const params = { path: { id } };
  const queryKey = ["rules", id];
  const assays = useQuery({
    queryKey,
    queryFn: () => answer(api.GET("/api/v1/sites/{id}/rules/", { params })),
  });
  if (!assays.data || !site) return <Unloaded what={t("the settings")} query={assays} />;

  async function save(assay: string, values: Record<string, number>) {
    const body = { assay: assay as Schemas["AssayEnum"], values };
    const saved = await answer(api.PUT("/api/v1/sites/{id}/rules/", { params, body }));
    queryClient.setQueryData(queryKey, saved);
  }
  return (
    <Page title={t("Settings of {{site}}", { site: site.name })}>
      <p className="muted">
        {t(
          "An admin of the site can change these. An empty box takes the default shown. Have a qualified microscopist check those marked unverified. Signed slides keep their rules.",
        )}
      </p>
      <div className="columns">
        {assays.data.map(({ assay, rules }) => (
          <section key={assay} className="card padded stack">
            <h2>
              <AssayTitle name={assay} />
            </h2>
            <NumberForm
              inputs={rules}
              readOnly={!site.roles.includes("admin")}
              save={(values) => save(assay, values)}
            />
          </section>
        ))}
      </div>
    </Page>
  );
}
