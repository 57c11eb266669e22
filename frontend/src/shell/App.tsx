import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { Redirect, Route, Switch } from "wouter";
import { AccountPage } from "../account/AccountPage";
import { MeContext, meQuery } from "../account/me";
import { LinkSignIn, SignIn, useLinkToken, Welcome } from "../account/SignIn";
import { annotationRoutes } from "../annotation/routes";
import { t } from "../i18n";
import { microscopeRoutes } from "../microscopes/routes";
import { modelRoutes } from "../models/routes";
import { reportRoutes } from "../reports/routes";
import { reviewRoutes } from "../reviews/routes";
import { slideRoutes } from "../slides/routes";
import { ButtonLink } from "../ui/Button";
import { DocumentTitle } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Shell } from "./Shell";

export function App() {
  const me = useQuery(meQuery);
  const linkToken = useLinkToken();
  if (me.data === undefined) return <Unloaded what="Hemolux" query={me} />;
  if (linkToken) return <LinkSignIn token={linkToken} />;
  // In place of any page, so that its address and any upload outlast an expired login.
  if (me.data === null) return <SignIn />;
  return (
    <MeContext value={me.data}>
      <Switch>
        <Route path="/welcome" component={Welcome} />
        <Route>
          <Shell>
            <Pages />
          </Shell>
        </Route>
      </Switch>
    </MeContext>
  );
}

function Pages() {
  return (
    <Switch>
      {slideRoutes}
      {modelRoutes}
      {microscopeRoutes}
      {annotationRoutes}
      {reviewRoutes}
      {reportRoutes}
      <Route path="/account" component={AccountPage} />
      <Route path={/^\/(sign-in)?$/}>
        <Redirect to="/slides" replace />
      </Route>
      <Route>
        <DocumentTitle title={t("No such page")} />
        <Placeholder
          icon={SearchX}
          title={t("There is no such page")}
          action={<ButtonLink href="/slides">{t("Go to the slides")}</ButtonLink>}
        />
      </Route>
    </Switch>
  );
}
