import { Route } from "wouter";
import { RunPage } from "../training/RunPage";
import { TrainPage } from "../training/TrainPage";
import { ModelPage } from "./ModelPage";
import { ModelsPage } from "./ModelsPage";

export const modelRoutes = (
  <>
    <Route path="/models" component={ModelsPage} />
    <Route path="/models/train" component={TrainPage} />
    <Route path="/models/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
    <Route path="/models/:id">{({ id }) => <ModelPage key={id} id={id} />}</Route>
  </>
);
