import { Route } from "wouter";
import { NewSlide } from "../upload/NewSlide";
import { SlideList } from "./SlideList";
import { SlidePage } from "./SlidePage";

export const slideRoutes = (
  <>
    <Route path="/slides" component={SlideList} />
    <Route path="/slides/new" component={NewSlide} />
    <Route path="/slides/:id">{({ id }) => <SlidePage key={id} id={id} />}</Route>
  </>
);
