import { t } from "../i18n";
import { Select } from "../ui/Form";
import type { Me } from "./me";

interface Props {
  sites: Me["sites"];
  /** Whether what is being placed is simulated. */
  simulated: boolean;
  value?: string;
  onChange?: (siteId: string) => void;
}

/** The one site of the right kind. Between several, a guess could misfile a patient. */
export function obviousSite(sites: Me["sites"], simulated: boolean) {
  const fitting = sites.length === 1 ? sites : sites.filter((site) => site.simulated === simulated);
  return fitting.length === 1 ? fitting[0] : undefined;
}

export function SiteSelect({ sites, simulated, value, onChange }: Props) {
  const obvious = obviousSite(sites, simulated);
  return (
    <Select
      label={t("Site")}
      name="site"
      {...(value === undefined ? { defaultValue: obvious?.id } : { value })}
      onChange={(event) => onChange?.(event.target.value)}
      required
    >
      {!obvious && <option value="">{t("Choose a site")}</option>}
      {sites.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}
