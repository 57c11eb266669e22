import { Select } from "../ui/Form";
import type { Me } from "./me";

interface Props {
  sites: Me["sites"];
  /** Whether what is being placed is simulated. */
  simulated: boolean;
}

/** Starts on the one site of the right kind. Between several, a guess could misfile a patient. */
export function SiteSelect({ sites, simulated }: Props) {
  const fitting = sites.length === 1 ? sites : sites.filter((site) => site.simulated === simulated);
  const obvious = fitting.length === 1 ? fitting[0] : undefined;
  return (
    <Select label="Site" name="site" defaultValue={obvious?.id} required>
      {!obvious && <option value="">Choose a site</option>}
      {sites.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}
