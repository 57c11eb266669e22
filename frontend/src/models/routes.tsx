import { Route } from "wouter";
import { FleetPage } from "../fleet/FleetPage";
import { MicroscopeModelsPage } from "../fleet/MicroscopeModelsPage";
import { RollbackPage } from "../fleet/RollbackPage";
import { DatasetPage } from "../training/DatasetPage";
import { FreezePage } from "../training/FreezePage";
import { NewStudyPage } from "../training/NewStudyPage";
import { RunPage } from "../training/RunPage";
import { StudyPage } from "../training/StudyPage";
import { CalibratePage, TrainPage, TunePage } from "../training/TrainPage";
import { ComparisonPage } from "./ComparisonPage";
import { ModelPage } from "./ModelPage";
import { ModelsPage } from "./ModelsPage";

export const modelRoutes = (
  <>
    <Route path="/models" component={ModelsPage} />
    <Route path="/models/train" component={TrainPage} />
    <Route path="/models/datasets/new" component={FreezePage} />
    <Route path="/models/datasets/:id">{({ id }) => <DatasetPage key={id} id={id} />}</Route>
    <Route path="/models/datasets/:id/study">{({ id }) => <NewStudyPage id={id} />}</Route>
    <Route path="/models/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
    <Route path="/models/studies/:id">{({ id }) => <StudyPage key={id} id={id} />}</Route>
    <Route path="/models/comparisons/:id">{({ id }) => <ComparisonPage id={id} />}</Route>
    <Route path="/models/:id">{({ id }) => <ModelPage key={id} id={id} />}</Route>
    <Route path="/models/:id/tune">{({ id }) => <TunePage id={id} />}</Route>
    <Route path="/models/:id/calibrate">{({ id }) => <CalibratePage id={id} />}</Route>
    <Route path="/fleet" component={FleetPage} />
    <Route path="/fleet/rollbacks/:id">{({ id }) => <RollbackPage key={id} id={id} />}</Route>
    <Route path="/fleet/:id">{({ id }) => <MicroscopeModelsPage key={id} id={id} />}</Route>
  </>
);
