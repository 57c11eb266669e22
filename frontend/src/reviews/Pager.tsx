import { ChevronLeft, ChevronRight } from "lucide-react";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";

interface Props {
  page: number;
  hasNext: boolean;
  onPage: (page: number) => void;
}

export function Pager({ page, hasNext, onPage }: Props) {
  if (page === 1 && !hasNext) return null;
  return (
    <div className="row">
      <IconButton
        icon={ChevronLeft}
        label={t("Previous page")}
        disabled={page === 1}
        onClick={() => onPage(page - 1)}
      />
      <small>{t("Page {{page}}", { page })}</small>
      <IconButton
        icon={ChevronRight}
        label={t("Next page")}
        disabled={!hasNext}
        onClick={() => onPage(page + 1)}
      />
    </div>
  );
}
