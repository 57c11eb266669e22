import { CircleAlert, RotateCw, Trash2, X } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { Notice } from "../ui/Status";
import { isUnderWay, type Reconstruction, useChange } from "./queries";

/** A reconstruction with no picture: its progress, or why it stopped. */
export function Unfinished({ reconstruction }: { reconstruction: Reconstruction }) {
  const { job } = reconstruction;
  const change = useChange(reconstruction);
  return (
    <div className="stack tight">
      {isUnderWay(reconstruction) ? (
        <>
          <p role="status" className="muted">
            {job.stage ? t(job.stage) : t("Waiting for a worker")}
          </p>
          <progress aria-label={t("Reconstruction")} value={job.done / (job.total || 1)} />
          <Button icon={X} disabled={job.cancel_requested} onClick={() => change.mutate("cancel")}>
            {t("Cancel")}
          </Button>
        </>
      ) : (
        <>
          <Notice tone="danger" icon={CircleAlert} title={t("Not reconstructed")}>
            <p>{job.reason}</p>
          </Notice>
          <div className="row">
            <Button icon={RotateCw} onClick={() => change.mutate("retry")}>
              {t("Try again")}
            </Button>
            <Button icon={Trash2} onClick={() => change.mutate("delete")}>
              {t("Delete")}
            </Button>
          </div>
        </>
      )}
      <ErrorNotice error={change.error} />
    </div>
  );
}
