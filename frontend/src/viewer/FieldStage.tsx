import { lazy, Suspense } from "react";
import { t } from "../i18n";
import { fieldStatus, SIMULATED } from "../slides/states";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { Loading, Placeholder } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import type { StageProps } from "./Stage";

// OpenLayers is half of all the code to fetch, and only this needs it.
const Stage = lazy(async () => ({ default: (await import("./Stage")).Stage }));

/** A field's picture, or why it has none. */
export function FieldStage({ children, ...props }: StageProps) {
  const { id, capture, state } = props.field;
  if (!capture) {
    const failed = state === "failed" || state === "dismissed";
    return (
      <Placeholder icon={fieldStatus(props.field).icon} title={t("No picture")}>
        {failed ? t("This field could not be stored.") : t("It is on its way.")}
      </Placeholder>
    );
  }
  return (
    <ErrorBoundary what={t("the picture")}>
      <Suspense fallback={<Loading what={t("the viewer")} />}>
        <Stage key={id} capture={capture} {...props}>
          {capture.optics.simulated && <Badge {...SIMULATED} />}
          {children}
        </Stage>
      </Suspense>
    </ErrorBoundary>
  );
}
