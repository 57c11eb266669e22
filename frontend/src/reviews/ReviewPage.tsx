import { ClipboardCheck, Tags } from "lucide-react";
import { t } from "../i18n";
import { ButtonLink } from "../ui/Button";
import { Page } from "../ui/Page";
import { Placeholder } from "../ui/Placeholder";
import { useExpertSites } from "./queries";
import { Queue } from "./Queue";
import { Samples } from "./Samples";

export function ReviewPage() {
  if (useExpertSites().length === 0) {
    return (
      <Page title={t("Review")}>
        <Placeholder icon={ClipboardCheck} title={t("Review is for experts")}>
          {t("An admin of your site can give you the expert role.")}
        </Placeholder>
      </Page>
    );
  }
  const classes = (
    <ButtonLink href="/review/classes" icon={Tags}>
      {t("Classes")}
    </ButtonLink>
  );
  return (
    <Page title={t("Review")} actions={classes}>
      <Queue />
      <Samples />
    </Page>
  );
}
