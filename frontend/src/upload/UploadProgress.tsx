import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, RotateCw, TriangleAlert, Upload as UploadIcon, X } from "lucide-react";
import { Link } from "wouter";
import { t } from "../i18n";
import { sessionsQuery } from "../slides/queries";
import { Activity } from "../ui/Activity";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatBytes } from "../ui/format";
import { Badge, Notice } from "../ui/Status";
import { abandonUpload, sendUpload, type Upload, uploads, useUploadsOf } from "./uploads";

/** Each unfinished upload of a slide, whether or not it is this device that sends it. */
export function UploadProgress({ slideId }: { slideId: string }) {
  const ours = useUploadsOf(slideId);
  const others = useQuery(sessionsQuery(slideId)).data?.filter(
    ({ id }) => !ours.some(({ session }) => session.id === id),
  );
  return (
    <>
      {ours.map((upload) => (
        <OurUpload key={upload.session.id} upload={upload} />
      ))}
      {others?.map(({ id, files, created_by, is_from_agent }) => {
        const awaited = files.filter((file) => file.state === "receiving").length;
        if (is_from_agent) {
          return (
            awaited > 0 && <small key={id}>{t("Some frames are still on the microscope.")}</small>
          );
        }
        const title = t("{{files}} from {{user}} still to arrive", {
          files: count(awaited, "file"),
          user: created_by ?? "",
        });
        return (
          awaited > 0 && (
            <Notice key={id} tone="caution" icon={TriangleAlert} title={title}>
              <div className="row spread">
                {t("They come when that device has a link. If it is lost, stop the upload.")}
                <Stop sessionId={id} />
              </div>
            </Notice>
          )
        );
      })}
    </>
  );
}

export function OurUpload({ upload }: { upload: Upload }) {
  const { session, sentBytes, totalBytes, linkUp, kept, error } = upload;
  const amount = t("{{part}} of {{whole}}", {
    part: formatBytes(sentBytes),
    whole: formatBytes(totalBytes),
  });
  if (error) {
    const title = t("The upload stopped at {{amount}}", { amount });
    return (
      <Notice tone="danger" icon={CircleAlert} title={title}>
        {error.message}
        <div className="row">
          <Button icon={RotateCw} onClick={() => void sendUpload(upload)}>
            {t("Resume")}
          </Button>
          <Stop sessionId={session.id} />
        </div>
      </Notice>
    );
  }
  const advice = kept
    ? t("It is safe on this device, and resumes by itself whenever Hemolux is open.")
    : t("This device has no room to keep it. Keep this tab open.");
  return (
    <Activity
      title={linkUp ? t("Uploading") : t("Waiting for the link")}
      detail={`${amount}. ${advice}`}
      progress={sentBytes / (totalBytes || 1)}
    >
      <Stop sessionId={session.id} />
    </Activity>
  );
}

function Stop({ sessionId }: { sessionId: string }) {
  const abandon = useMutation({ mutationFn: abandonUpload });
  const question = t("Files that have not arrived will not be sent. Stop the upload?");
  return (
    <div className="row">
      <Button
        icon={X}
        disabled={abandon.isPending}
        onClick={() => confirm(question) && abandon.mutate(sessionId)}
      >
        {t("Stop")}
      </Button>
      <ErrorNotice error={abandon.error} />
    </div>
  );
}

/** Keeps unfinished uploads in sight on every page. */
export function UploadBadge() {
  const all = uploads.useValue();
  const upload = all.find(({ error }) => error) ?? all[0];
  if (!upload) return null;
  const sum = (key: "sentBytes" | "totalBytes") => all.reduce((total, it) => total + it[key], 0);
  const percent = Math.floor((100 * sum("sentBytes")) / (sum("totalBytes") || 1));
  return (
    <Link href={`/slides/${upload.session.slide}`}>
      <span className="visually-hidden">{t("Upload")}</span>
      {upload.error ? (
        <Badge tone="danger" icon={UploadIcon} title={t("Stopped")} />
      ) : (
        <Badge tone="working" icon={UploadIcon} title={`${percent}%`} />
      )}
    </Link>
  );
}
