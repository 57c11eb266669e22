import { useMutation } from "@tanstack/react-query";
import { Check, SlidersHorizontal } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { Notice } from "../ui/Status";
import { type Remote, useRemoteState } from "./remote";

/** Asks for each thing that the open slide's references need on the stage, and then for the slide. */
export function ReferencePrompt({ remote, onTake }: { remote: Remote; onTake: () => void }) {
  const { status, canAct } = useRemoteState(remote);
  const { reference_step: step, slide } = status ?? {};
  const measure = useMutation({
    onMutate: onTake,
    mutationFn: (asked: { step: string; fields?: number }) =>
      remote.perform({ type: "take_references", step: asked.step }),
  });
  if (!step) {
    const isFresh = measure.isSuccess && measure.variables.fields === slide?.field_count;
    const title = t("The references are taken. Put the slide back.");
    return isFresh && slide?.is_open && <Notice tone="working" icon={Check} title={title} />;
  }
  return (
    <Notice tone="working" icon={SlidersHorizontal} title={t("References are needed")}>
      <p>{t(step.instruction)}</p>
      <div>
        <Button
          variant="primary"
          disabled={!canAct || measure.isPending}
          onClick={() => measure.mutate({ step: step.name, fields: slide?.field_count })}
        >
          {t("Take references")}
        </Button>
      </div>
      <ErrorNotice error={measure.error} />
    </Notice>
  );
}
