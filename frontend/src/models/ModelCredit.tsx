import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { answer, api, type Schemas } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Facts } from "../ui/Facts";
import { words } from "../ui/format";
import { Unloaded } from "../ui/Placeholder";
import { Notice } from "../ui/Status";

/** A model's name, which opens its card. */
export function ModelCredit({ model }: { model: Schemas["ModelSummary"] }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <div>
        {model.title}
        {model.simulated && " (trained on simulated data)"}
      </div>
      <button type="button" className="link" onClick={() => setOpen(true)}>
        Card and limits
      </button>
      {open && (
        <Dialog title={model.title} onClose={() => setOpen(false)}>
          <ModelCard id={model.id} />
        </Dialog>
      )}
    </>
  );
}

function ModelCard({ id }: { id: string }) {
  const model = useQuery({
    queryKey: ["models", id],
    queryFn: () => answer(api.GET("/api/v1/models/{id}/", { params: { path: { id } } })),
    staleTime: Infinity,
  });
  if (!model.data) return <Unloaded what="the card" query={model} />;

  const { card, classes, threshold, sha256 } = model.data;
  const scores = Object.entries(card.scores ?? {})
    .map(([name, score]) => `${words(name)} ${Number(score.toFixed(3))}`)
    .join(", ");
  return (
    <>
      {!!card.limits?.length && (
        <Notice tone="caution" icon={TriangleAlert} title="Limits">
          {card.limits.map((limit) => (
            <p key={limit}>{limit}</p>
          ))}
        </Notice>
      )}
      <Facts
        facts={[
          ["Finds", classes.map(words).join(", ")],
          ["Threshold", threshold.toFixed(2)],
          ["Trained on", card.data],
          ["Credit", card.credit],
          ["Validation", card.split],
          [card.simulated ? "Scores, simulated" : "Scores", scores],
          ["Command", card.command && <code>{card.command}</code>],
          ["SHA-256", <code>{sha256}</code>],
        ]}
      />
    </>
  );
}
