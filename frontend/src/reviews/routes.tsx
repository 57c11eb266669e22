import type { ReactNode } from "react";
import { Redirect, Route } from "wouter";
import { useMe } from "../account/me";
import { ClassesPage } from "./ClassesPage";
import { ReadingPage } from "./ReadingPage";
import { ResultsPage } from "./ResultsPage";
import { ReviewPage } from "./ReviewPage";

export const reviewRoutes = (
  <>
    <Route path="/review/readings/:id">{({ id }) => <ReadingPage key={id} id={id} />}</Route>
    <Route path="/review">
      <UnlessBlind>
        <ReviewPage />
      </UnlessBlind>
    </Route>
    <Route path="/review/classes">
      <UnlessBlind>
        <ClassesPage />
      </UnlessBlind>
    </Route>
    <Route path="/review/samples/:id">
      {({ id }) => (
        <UnlessBlind>
          <ResultsPage key={id} id={id} />
        </UnlessBlind>
      )}
    </Route>
  </>
);

function UnlessBlind({ children }: { children: ReactNode }) {
  const reading = useMe().blind_reading;
  return reading ? <Redirect to={`/review/readings/${reading}`} replace /> : children;
}
