import { useQuery } from "@tanstack/react-query";
import { assaysQuery } from "./queries";

export function AssayTitle({ name }: { name: string }) {
  return useQuery(assaysQuery).data?.find((assay) => assay.name === name)?.title ?? name;
}
