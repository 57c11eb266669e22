import { Route } from "wouter";
import { ReportPage } from "./ReportPage";
import { SettingsPage } from "./SettingsPage";
import { SitePage } from "./SitePage";

export const reportRoutes = (
  <>
    <Route path="/slides/:id/report">{({ id }) => <ReportPage key={id} id={id} />}</Route>
    <Route path="/reports" component={SitePage} />
    <Route path="/reports/settings/:id">{({ id }) => <SettingsPage key={id} siteId={id} />}</Route>
  </>
);
