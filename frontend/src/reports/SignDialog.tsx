import { useMutation } from "@tanstack/react-query";
import { PenLine, RotateCw, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { v4 as randomUuid } from "uuid";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { refreshSlide } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { Notice } from "../ui/Status";
import type { Report } from "./queries";
import { ReportView } from "./ReportView";

interface Props {
  slideId: string;
  latest: Report;
  onClose: () => void;
}

export function SignDialog({ slideId, latest, onClose }: Props) {
  // The report holds still under the signer's eyes, whatever happens to the slide meanwhile.
  const [shown, setShown] = useState(latest);
  const [id] = useState(() => randomUuid());
  const amending = shown.version > 1;
  const sign = useMutation({
    mutationFn: (value: (name: string) => string) =>
      answer(
        api.POST("/api/v1/slides/{id}/report/sign/", {
          params: { path: { id: slideId } },
          body: {
            id,
            sha256: shown.sha256,
            comment: value("comment"),
            amendment_reason: value("reason"),
          },
        }),
      ),
    onSettled: () => refreshSlide(slideId),
    onSuccess: onClose,
  });
  const changed = latest.sha256 !== shown.sha256;
  function showLatest() {
    setShown(latest);
    sign.reset();
  }
  return (
    <Dialog title={amending ? t("Amend the report") : t("Sign the report")} onClose={onClose}>
      <ReportView slideId={slideId} report={shown} />
      <Form onSubmit={sign.mutate}>
        {amending && (
          <Input label={t("Reason for the amendment")} name="reason" maxLength={300} required />
        )}
        <Input
          label={t("Comment (optional)")}
          name="comment"
          hint={t("It is printed on the report. Never a patient’s name.")}
          maxLength={600}
          autoComplete="off"
        />
        {changed ? (
          <Notice tone="caution" icon={TriangleAlert} title={t("The report has changed")}>
            <div>
              <Button icon={RotateCw} onClick={showLatest}>
                {t("Show it as it is now")}
              </Button>
            </div>
          </Notice>
        ) : (
          <ErrorNotice error={sign.error} />
        )}
        <div>
          <Button
            type="submit"
            variant="primary"
            icon={PenLine}
            disabled={changed || sign.isPending}
          >
            {t("Sign exactly this")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
