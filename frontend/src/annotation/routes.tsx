import { useQuery } from "@tanstack/react-query";
import { ImagePlus } from "lucide-react";
import type { ComponentType } from "react";
import { Route } from "wouter";
import { ExplorerPage } from "../explorer/ExplorerPage";
import { t } from "../i18n";
import { type Field, fieldsQuery, type Slide, slideQuery } from "../slides/queries";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { AnnotatePage } from "./AnnotatePage";
import { CarryPage } from "./CarryPage";
import { GalleryPage } from "./GalleryPage";

export interface SlideProps {
  slide: Slide;
  fields: [Field, ...Field[]];
}

function OfSlide({ id, page: Page }: { id: string; page: ComponentType<SlideProps> }) {
  const slide = useQuery(slideQuery(id));
  const fields = useQuery(fieldsQuery(id));
  if (!slide.data) return <Unloaded what={t("the slide")} query={slide} />;
  if (!fields.data) return <Unloaded what={t("the fields")} query={fields} />;
  if (!fields.data.length) return <Placeholder icon={ImagePlus} title={t("No fields")} />;
  return <Page slide={slide.data} fields={fields.data as SlideProps["fields"]} />;
}

export const annotationRoutes = (
  <>
    <Route path="/slides/:id/gallery">{({ id }) => <OfSlide id={id} page={GalleryPage} />}</Route>
    <Route path="/slides/:id/annotate">{({ id }) => <OfSlide id={id} page={AnnotatePage} />}</Route>
    <Route path="/slides/:id/carry">{({ id }) => <OfSlide id={id} page={CarryPage} />}</Route>
    <Route path="/slides/:id/spectra">{({ id }) => <OfSlide id={id} page={ExplorerPage} />}</Route>
  </>
);
