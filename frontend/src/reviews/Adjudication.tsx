import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { annotateAddress, cropAddress } from "../annotation/addresses";
import { answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { Checkbox, ErrorNotice } from "../ui/Form";
import { formatTime, heading } from "../ui/format";
import { answersOf, type Results, type Sample } from "./queries";
import styles from "./Reviews.module.css";

interface Props {
  sample: Sample;
  /** Of the raters, in the order of each item's answers. */
  names: string[];
}

export function Adjudication({ items, ...shared }: Props & Pick<Results, "items">) {
  const [showsAll, setShowsAll] = useState(false);
  const disputed = items.filter(({ is_disputed }) => is_disputed);
  const left = disputed.filter(({ adjudication }) => !adjudication).length;
  return (
    <section className="stack tight">
      <header className="row spread">
        <h2>
          {t("Adjudication")}{" "}
          <small>
            {t("{{left}} of {{total}} disagreements left", { left, total: disputed.length })}
          </small>
        </h2>
        <Checkbox
          label={t("Show agreements too")}
          onChange={(event) => setShowsAll(event.target.checked)}
        />
      </header>
      <p className="muted">
        {shared.sample.subject === "cells"
          ? t("Your choice becomes the cell's label, and closes the sample to further readers.")
          : t("Your choice is recorded here. If it differs from the report, amend the report too.")}
      </p>
      <ul className={styles.items}>
        {(showsAll ? items : disputed).map((row) => (
          <Item key={row.item.id} row={row} {...shared} />
        ))}
      </ul>
    </section>
  );
}

function Item({ row, sample, names }: Props & { row: Results["items"][number] }) {
  const { id, slide, accession_number, field, x, y } = row.item;
  const decide = useMutation({
    mutationFn: (choice: string) =>
      answer(
        api.POST("/api/v1/sample-items/{id}/adjudicate/", {
          params: { path: { id } },
          body: { answer: choice },
        }),
      ),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["samples"] }),
  });
  const cell = field && x !== null && y !== null ? { field, x, y } : undefined;
  const last = row.adjudication;
  return (
    <li className="card">
      {cell && (
        <div className={styles.cell}>
          <img
            src={cropAddress(cell.field, { ...cell, size: sample.crop_px ?? undefined })}
            alt=""
            loading="lazy"
          />
        </div>
      )}
      <div className="stack tight">
        <Link href={cell ? annotateAddress(slide, cell) : `/slides/${slide}/report`}>
          {accession_number}
        </Link>
        <Facts facts={names.map((name, index) => [name, heading(row.answers[index] ?? "")])} />
        <div className={styles.decisions} role="group" aria-label={t("Adjudication")}>
          {answersOf(sample).map((choice) => (
            <Button
              key={choice}
              aria-pressed={last?.answer === choice}
              disabled={decide.isPending}
              onClick={() => decide.mutate(choice)}
            >
              {heading(choice)}
            </Button>
          ))}
        </div>
        {last && (
          <small>
            {last.author}, {formatTime(last.created_at)}
          </small>
        )}
        <ErrorNotice error={decide.error} />
      </div>
    </li>
  );
}
