import { useAssay } from "./queries";

export function AssayTitle({ name }: { name: string }) {
  return useAssay(name)?.title ?? name;
}
