import { Download, FileUp } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { useExpertSites } from "../reviews/queries";
import type { Slide } from "../slides/queries";
import { Button } from "../ui/Button";
import { ExportDialog } from "./ExportDialog";
import { ImportDialog } from "./ImportDialog";

/** The slide page's buttons for labels in, and for labels and captures out. */
export function Exchange({ slide }: { slide: Slide }) {
  const mayImport = useExpertSites().some(({ id }) => id === slide.site);
  const [open, setOpen] = useState<"import" | "export">();
  const close = () => setOpen(undefined);
  if (!slide.thumbnail_field) return null;
  return (
    <>
      {mayImport && (
        <Button icon={FileUp} onClick={() => setOpen("import")}>
          {t("Import labels")}
        </Button>
      )}
      <Button icon={Download} onClick={() => setOpen("export")}>
        {t("Export")}
      </Button>
      {open === "import" && <ImportDialog slide={slide} onClose={close} />}
      {open === "export" && <ExportDialog slide={slide} onClose={close} />}
    </>
  );
}
