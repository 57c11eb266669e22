import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { Redirect, Route, Switch } from "wouter";
import { AccountPage } from "../account/AccountPage";
import { MeContext, meQuery } from "../account/me";
import { LinkSignIn, SignIn, useLinkToken, Welcome } from "../account/SignIn";
import { ModelPage } from "../models/ModelPage";
import { ModelsPage } from "../models/ModelsPage";
import { SlideList } from "../slides/SlideList";
import { SlidePage } from "../slides/SlidePage";
import { RunPage } from "../training/RunPage";
import { TrainPage } from "../training/TrainPage";
import { ButtonLink } from "../ui/Button";
import { DocumentTitle } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { NewSlide } from "../upload/NewSlide";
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
      <Route path="/slides" component={SlideList} />
      <Route path="/slides/new" component={NewSlide} />
      <Route path="/slides/:id">{({ id }) => <SlidePage key={id} id={id} />}</Route>
      <Route path="/models" component={ModelsPage} />
      <Route path="/models/train" component={TrainPage} />
      <Route path="/models/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
      <Route path="/models/:id">{({ id }) => <ModelPage key={id} id={id} />}</Route>
      <Route path="/account" component={AccountPage} />
      <Route path={/^\/(sign-in)?$/}>
        <Redirect to="/slides" replace />
      </Route>
      <Route>
        <DocumentTitle title="No such page" />
        <Placeholder
          icon={SearchX}
          title="There is no such page"
          action={<ButtonLink href="/slides">Go to the slides</ButtonLink>}
        />
      </Route>
    </Switch>
  );
}
