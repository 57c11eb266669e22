import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, Check, CloudOff, EyeOff, Pause } from "lucide-react";
import { useState } from "react";
import { Redirect } from "wouter";
import { switchUser, useMe } from "../account/me";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/Form";
import { count, heading } from "../ui/format";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { BlindCell } from "./BlindCell";
import { BlindSlide } from "./BlindSlide";
import { answersOf, type Reading } from "./queries";
import styles from "./Reviews.module.css";
import { useAnswers } from "./useAnswers";

export function ReadingPage({ id }: { id: string }) {
  const me = useMe();
  const isOpen = me.blind_reading === id;
  const [nextPage, setNextPage] = useState("/review");
  const reading = useQuery({
    queryKey: ["readings", id],
    queryFn: () => answer(api.GET("/api/v1/readings/{id}/", { params: { path: { id } } })),
    enabled: isOpen,
    gcTime: 0,
  });
  if (!isOpen) return <Redirect to={nextPage} replace />;
  if (!reading.data) return <Unloaded what={t("the reading")} query={reading} />;
  function leaveFor(page: string): void {
    setNextPage(page);
    switchUser({ ...me, blind_reading: null });
  }
  return <OpenReading reading={reading.data} onLeft={leaveFor} />;
}

function OpenReading({ reading, onLeft }: { reading: Reading; onLeft: (page: string) => void }) {
  const { given, unsentCount, give, send } = useAnswers(reading);
  const questions = reading.questions.filter(({ is_final }) => !is_final);
  const firstUnanswered = questions.findIndex(({ id }) => !given[id]);
  const [index, setIndex] = useState(firstUnanswered < 0 ? questions.length : firstUnanswered);
  const [isPausing, setPausing] = useState(false);
  const question = questions[index];
  const choices = answersOf(reading);
  const isOfCells = reading.subject === "cells";
  const position = reading.questions.length - questions.length + index;

  const leave = useMutation({
    mutationFn: async (how: "pause" | "finish") => {
      await send();
      const params = { path: { id: reading.id } };
      await answer(api.POST(`/api/v1/readings/{id}/${how}/`, { params }));
      onLeft(how === "finish" ? `/review/samples/${reading.sample}` : "/review");
    },
  });

  function choose(choice?: string): void {
    if (!question || !choice) return;
    give(question.id, choice);
    setIndex(index + 1);
  }
  const back = () => setIndex(Math.max(index - 1, 0));

  useShortcut("chooseClass", (number) => choose(choices[number]));
  useShortcut("previousFinding", back);
  useShortcut("undo", back);

  const actions = (
    <div className="row">
      <span role="status">
        {unsentCount > 0 && (
          <Badge
            tone="caution"
            icon={CloudOff}
            title={t("{{number}} unsent", { number: unsentCount })}
          />
        )}
      </span>
      <Button icon={Pause} onClick={() => setPausing(true)}>
        {t("Pause")}
      </Button>
    </div>
  );
  return (
    <Page title={t("Blind reading")} width={isOfCells ? "narrow" : "wide"} actions={actions}>
      <div className="stack tight">
        <progress aria-label={t("Progress")} value={position} max={reading.questions.length} />
        <div className="row spread">
          <strong aria-live="polite">
            {question &&
              t("{{number}} of {{total}}", {
                number: position + 1,
                total: reading.questions.length,
              })}
          </strong>
          <small className="row">
            <EyeOff /> {t("The rest of Hemolux is closed to you until you pause or finish.")}
          </small>
        </div>
      </div>
      {!question ? (
        <Placeholder
          icon={Check}
          title={t("You have given {{answers}}", {
            answers: count(Object.values(given).filter(Boolean).length, "answer"),
          })}
          action={
            <Button
              variant="primary"
              disabled={leave.isPending}
              onClick={() => leave.mutate("finish")}
            >
              {t("Finish and compare")}
            </Button>
          }
        >
          {t("They cannot be changed afterwards.")}
        </Placeholder>
      ) : isOfCells ? (
        <BlindCell question={question.id} next={questions[index + 1]?.id} />
      ) : (
        <BlindSlide key={question.id} question={question.id} />
      )}
      <div className={styles.choices}>
        <Button variant="quiet" icon={ArrowLeft} disabled={index === 0} onClick={back}>
          {t("Back")}
        </Button>
        {question &&
          choices.map((choice, number) => (
            <Button
              key={choice}
              aria-pressed={given[question.id] === choice}
              onClick={() => choose(choice)}
            >
              {heading(choice)} <kbd aria-hidden>{number + 1}</kbd>
            </Button>
          ))}
      </div>
      {!isPausing && <ErrorNotice error={leave.error} />}
      {isPausing && (
        <Dialog title={t("Pause this reading?")} onClose={() => setPausing(false)}>
          <p>
            {t(
              "What has been loaded so far could be looked up, so it keeps its answer or stays unread. You can go on with the rest later.",
            )}
          </p>
          <ErrorNotice error={leave.error} />
          <div>
            <Button
              variant="primary"
              icon={Pause}
              disabled={leave.isPending}
              onClick={() => leave.mutate("pause")}
            >
              {t("Pause")}
            </Button>
          </div>
        </Dialog>
      )}
    </Page>
  );
}
