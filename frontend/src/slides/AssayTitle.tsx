import { t } from "../i18n";
import { useAssay } from "./queries";

export function AssayTitle({ name }: { name: string }) {
  return t(useAssay(name)?.title ?? name);
}
