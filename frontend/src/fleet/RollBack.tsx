import { useMutation } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useLocation } from "wouter";
import { answer, api } from "../api/client";
import { refreshModels } from "../models/queries";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";

interface Props {
  model: string;
  /** With none, from every place that the user manages. */
  microscopes?: string[];
  children: string;
}

/** One click, with no question: it is for emergencies, and deploying again undoes it. */
export function RollBack({ model, microscopes, children }: Props) {
  const [, navigate] = useLocation();
  const rollBack = useMutation({
    mutationFn: () => answer(api.POST("/api/v1/rollbacks/", { body: { model, microscopes } })),
    onSuccess: ({ id }) => {
      navigate(`/fleet/rollbacks/${id}`);
      void refreshModels();
    },
  });
  return (
    <>
      <Button icon={Undo2} disabled={rollBack.isPending} onClick={() => rollBack.mutate()}>
        {children}
      </Button>
      <ErrorNotice error={rollBack.error} />
    </>
  );
}
