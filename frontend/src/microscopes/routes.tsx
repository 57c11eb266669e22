import { Route } from "wouter";
import { MicroscopePage } from "./MicroscopePage";
import { MicroscopesPage } from "./MicroscopesPage";

export const microscopeRoutes = (
  <>
    <Route path="/microscopes" component={MicroscopesPage} />
    <Route path="/microscopes/:id">{({ id }) => <MicroscopePage key={id} id={id} />}</Route>
  </>
);
