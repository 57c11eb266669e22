import { useQuery } from "@tanstack/react-query";
import { PenLine } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { t } from "../i18n";
import { slideListQuery } from "../slides/queries";
import { Notice } from "../ui/Status";
import { CALLS } from "./calls";

const WEEK_MS = 7 * 24 * 3600 * 1000;

/** An amended slide may lie pages back in the list, while its patient is being treated. */
export function Amendments() {
  const [since] = useState(() => new Date(Date.now() - WEEK_MS).toISOString().slice(0, 10));
  const slides = useQuery(slideListQuery({ amended_since: since })).data?.results;
  if (!slides?.length) return null;
  return (
    <Notice tone="caution" icon={PenLine} title={t("Amended in the last week")} foldable>
      <p className="row">
        {slides.map(({ id, accession_number, result }) => (
          <Link key={id} href={`/slides/${id}/report`}>
            {accession_number} {result && `(${CALLS[result.call].title})`}
          </Link>
        ))}
      </p>
    </Notice>
  );
}
