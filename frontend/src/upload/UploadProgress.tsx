import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, RotateCw, TriangleAlert, Upload as UploadIcon, X } from "lucide-react";
import { Link } from "wouter";
import { sessionsQuery } from "../slides/queries";
import { Activity } from "../ui/Activity";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatBytes } from "../ui/format";
import { Badge, Notice } from "../ui/Status";
import { abandonUpload, sendUpload, type Upload, uploads } from "./uploads";

/** Each unfinished upload of a slide, whether or not it is this tab that sends it. */
export function UploadProgress({ slideId }: { slideId: string }) {
  const ours = uploads.useValue().filter((upload) => upload.slideId === slideId);
  const others = useQuery(sessionsQuery(slideId)).data?.filter(
    (session) => !ours.some((upload) => upload.sessionId === session.id),
  );
  return (
    <>
      {ours.map((upload) => (
        <OurUpload key={upload.sessionId} upload={upload} />
      ))}
      {others?.map(({ id, files, created_by }) => {
        const awaited = files.filter((file) => file.state === "receiving").length;
        const title = `${count(awaited, "file")} from ${created_by} still to arrive`;
        return (
          awaited > 0 && (
            <Notice key={id} tone="caution" icon={TriangleAlert} title={title}>
              <div className="row spread">
                If that upload was cut off, stop it and add the missing files again.
                <Stop sessionId={id} />
              </div>
            </Notice>
          )
        );
      })}
    </>
  );
}

function OurUpload({ upload }: { upload: Upload }) {
  const { sessionId, sentBytes, totalBytes, linkUp, error } = upload;
  const amount = `${formatBytes(sentBytes)} of ${formatBytes(totalBytes)}`;
  if (error) {
    return (
      <Notice tone="danger" icon={CircleAlert} title={`The upload stopped at ${amount}`}>
        {error.message}
        <div className="row">
          <Button icon={RotateCw} onClick={() => void sendUpload(upload)}>
            Resume
          </Button>
          <Stop sessionId={sessionId} />
        </div>
      </Notice>
    );
  }
  return (
    <Activity
      title={linkUp ? "Uploading" : "Waiting for the link"}
      detail={`${amount}. ${linkUp ? "Keep this tab open." : "The upload resumes by itself."}`}
      progress={sentBytes / (totalBytes || 1)}
    >
      <Stop sessionId={sessionId} />
    </Activity>
  );
}

function Stop({ sessionId }: { sessionId: string }) {
  const abandon = useMutation({ mutationFn: abandonUpload });
  function confirmStop() {
    if (confirm("Files that have not arrived will be marked as failed. Stop the upload?")) {
      abandon.mutate(sessionId);
    }
  }
  return (
    <div className="row">
      <Button icon={X} disabled={abandon.isPending} onClick={confirmStop}>
        Stop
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
    <Link href={`/slides/${upload.slideId}`}>
      <span className="visually-hidden">Upload</span>
      {upload.error ? (
        <Badge tone="danger" icon={UploadIcon} title="Stopped" />
      ) : (
        <Badge tone="working" icon={UploadIcon} title={`${percent}%`} />
      )}
    </Link>
  );
}
