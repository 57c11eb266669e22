import { Checkbox, Input, Select } from "../ui/Form";
import { heading } from "../ui/format";
import { inputName, type Setting } from "./settings";
import styles from "./Training.module.css";

/** Any other setting, of any assay, is folded away. */
const COMMON = ["exposures", "scheme", "steps", "trials", "schemes"];

export function SettingsInputs({
  settings,
  shown = [],
}: {
  settings: Setting[];
  shown?: string[];
}) {
  const inputs = (common: boolean) => (
    <div className={styles.settings}>
      {settings
        .filter(({ name }) => (COMMON.includes(name) || shown.includes(name)) === common)
        .toSorted((a, b) => Number(a.type === "boolean") - Number(b.type === "boolean"))
        .map((setting) => (
          <SettingInput key={setting.name} setting={setting} />
        ))}
    </div>
  );
  return (
    <>
      {inputs(true)}
      <details className={styles.more}>
        <summary>More settings</summary>
        {inputs(false)}
      </details>
    </>
  );
}

function SettingInput({ setting }: { setting: Setting }) {
  const caption = {
    label: heading(setting.name).replace(/ um$/, " in µm").replace(/ nm$/, " in nm"),
    hint: setting.description,
    name: inputName(setting),
  };
  if (setting.type === "boolean") {
    return <Checkbox {...caption} defaultChecked={setting.default === true} />;
  }
  const isRange = setting.type === "number" && Array.isArray(setting.default);
  const initial = [setting.default ?? ""].flat().join(isRange ? " to " : ",");
  return setting.enum ? (
    <Select {...caption} defaultValue={initial}>
      {setting.enum.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </Select>
  ) : (
    <Input
      {...caption}
      defaultValue={initial}
      placeholder={setting.default === null ? "Automatic" : undefined}
      autoComplete="off"
    />
  );
}
