import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { Dialog } from "../ui/Dialog";
import { Unloaded } from "../ui/Placeholder";
import { ModelCard } from "./ModelCard";
import { modelQuery } from "./queries";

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
          <LoadedCard id={model.id} />
          <Link href={`/models/${model.id}`}>Open this model’s page</Link>
        </Dialog>
      )}
    </>
  );
}

function LoadedCard({ id }: { id: string }) {
  const model = useQuery(modelQuery(id));
  return model.data ? <ModelCard model={model.data} /> : <Unloaded what="the card" query={model} />;
}
