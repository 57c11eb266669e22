import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useManagedSites } from "../account/me";
import { Page } from "../ui/Page";
import { Placeholder } from "../ui/Placeholder";

/** The page around a form that needs the model manager's role. */
export function ManagerForm({ title, children }: { title: string; children: ReactNode }) {
  if (!useManagedSites().length) {
    return (
      <Placeholder icon={Lock} title="Only model managers can do this">
        An admin of your site can give you that role.
      </Placeholder>
    );
  }
  return (
    <Page title={title} width="narrow">
      <div className="card padded stack">{children}</div>
    </Page>
  );
}
