import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import { t } from "../i18n";
import { slideListQuery } from "../slides/queries";
import { Input } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Notice } from "../ui/Status";
import { useSettled } from "../ui/useSettled";
import { cleanAccessionNumber } from "./scanner";

interface Props {
  value: string;
  onChange: (value: string) => void;
}

/** Takes a typed number, or a scanned one wherever the focus is. */
export function AccessionInput({ value, onChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const printable = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
      if (printable && !(event.target as Element).closest("input:not([type=checkbox]), dialog")) {
        // Or the scan would act as shortcuts, and leave the page.
        event.stopPropagation();
        input.current?.focus();
        input.current?.select();
      }
    }
    window.addEventListener("keydown", onKey, { capture: true });
    return () => window.removeEventListener("keydown", onKey, { capture: true });
  }, []);
  return (
    <Input
      ref={input}
      label={t("Accession number")}
      hint={t("Type it or scan its barcode. Never a patient’s name.")}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        // A scanner's Enter must not send the form, and a second scan replaces the first.
        event.preventDefault();
        event.currentTarget.select();
      }}
      maxLength={100}
      autoComplete="off"
      autoCorrect="off"
      spellCheck={false}
      autoFocus
      required
    />
  );
}

/** Says, while it is still easy to put right, that a number is in use. */
export function NumberInUse({ typed, site }: { typed: string; site: string }) {
  const number = cleanAccessionNumber(useSettled(typed));
  const same = useQuery({
    ...slideListQuery({ accession_number: number, site }),
    enabled: Boolean(number && site),
    placeholderData: undefined,
    retry: false,
  });
  const slide = same.data?.results.find(({ withdrawn_at }) => !withdrawn_at);
  if (!slide) return null;
  return (
    <Notice tone="caution" icon={TriangleAlert} title={t("Another slide has this number")}>
      <p>
        {t("If you go on, both are kept, and neither can be signed until someone has checked.")}{" "}
        <Link href={`/slides/${slide.id}`}>
          {t("Open the slide of {{time}}", { time: formatTime(slide.created_at) })}
        </Link>
      </p>
    </Notice>
  );
}
