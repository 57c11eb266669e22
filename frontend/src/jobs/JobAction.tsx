import { useMutation } from "@tanstack/react-query";
import { RotateCw, X } from "lucide-react";
import { answer, api, ApiError, queryClient } from "../api/client";
import { refreshSlide } from "../slides/queries";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";

interface Props {
  action: "cancel" | "retry";
  jobIds: string[];
  children: string;
}

/** A button that cancels or retries jobs. */
export function JobAction({ action, jobIds, children }: Props) {
  const run = useMutation({
    mutationFn: async (ids: string[]) => {
      for (const id of ids) {
        try {
          const path = `/api/v1/jobs/{id}/${action}/` as const;
          const job = await answer(api.POST(path, { params: { path: { id } } }));
          if (job.slide) refreshSlide(job.slide);
          else await queryClient.invalidateQueries({ queryKey: ["models"] });
        } catch (error) {
          // A conflict means only that the job has moved on by itself.
          if (!(error instanceof ApiError && error.code === "conflict")) throw error;
        }
      }
    },
  });
  return (
    <div className="row">
      <Button
        icon={action === "cancel" ? X : RotateCw}
        disabled={run.isPending || !jobIds.length}
        onClick={() => run.mutate(jobIds)}
      >
        {children}
      </Button>
      <ErrorNotice error={run.error} />
    </div>
  );
}
