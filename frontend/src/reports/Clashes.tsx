import { useMutation } from "@tanstack/react-query";
import { CopyX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { AssayTitle } from "../slides/AssayTitle";
import { refreshSlide, type Slide } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Notice } from "../ui/Status";
import { CorrectSlide } from "./CorrectSlide";
import type { Reports } from "./queries";

export function Clashes({ slide, clashes }: { slide: Slide; clashes: Reports["clashes"] }) {
  const [correcting, setCorrecting] = useState(false);
  const [sharingWith, setSharingWith] = useState<string>();
  if (!clashes.length) return null;
  return (
    <Notice tone="danger" icon={CopyX} title={t("Another slide has this number")}>
      {t("Both are kept, and neither can be signed. Check the labels on the glass.")}
      {clashes.map(({ id, assay, created_at }) => (
        <div key={id} className="row">
          <Link href={`/slides/${id}`}>
            <AssayTitle name={assay} />, {formatTime(created_at)}
          </Link>
          <Button onClick={() => setSharingWith(id)}>{t("Both are right")}</Button>
          <Button onClick={() => setCorrecting(true)}>{t("Correct this slide")}</Button>
        </div>
      ))}
      {correcting && <CorrectSlide slide={slide} onClose={() => setCorrecting(false)} />}
      {sharingWith && (
        <ShareNumber id={slide.id} other={sharingWith} onClose={() => setSharingWith(undefined)} />
      )}
    </Notice>
  );
}

function ShareNumber({ id, other, onClose }: { id: string; other: string; onClose: () => void }) {
  const share = useMutation({
    mutationFn: (value: (name: string) => string) =>
      answer(
        api.POST("/api/v1/slides/{id}/share-number/", {
          params: { path: { id } },
          body: { other, reason: value("reason") },
        }),
      ),
    onSuccess: () => {
      [id, other].forEach(refreshSlide);
      onClose();
    },
  });
  return (
    <Dialog title={t("Keep one number for both slides")} onClose={onClose}>
      <Form onSubmit={share.mutate}>
        <Input
          label={t("Reason")}
          name="reason"
          hint={t("Such as the thick and thin film of one patient. Each keeps its own report.")}
          maxLength={300}
          required
        />
        <ErrorNotice error={share.error} />
        <div>
          <Button type="submit" variant="primary" disabled={share.isPending}>
            {t("Keep both")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
