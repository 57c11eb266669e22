import { useQuery } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { t } from "../i18n";
import { Select } from "../ui/Form";
import { assaysQuery } from "./queries";

export function AssaySelect(props: ComponentProps<"select">) {
  return (
    <Select label={t("Assay")} name="assay" {...props}>
      {useQuery(assaysQuery).data?.map(({ name, title }) => (
        <option key={name} value={name}>
          {t(title)}
        </option>
      ))}
    </Select>
  );
}
