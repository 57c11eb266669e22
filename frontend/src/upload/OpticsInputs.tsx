import { t } from "../i18n";
import { useAssay } from "../slides/queries";
import { Input } from "../ui/Form";

const INPUTS = {
  pixel_size_um: {
    label: t("Pixel size in µm (optional)"),
    hint: t("At the specimen, not the sensor. It overrides what the files and setup.toml state."),
    noun: t("The pixel size"),
    example: "0.07",
  },
  wavelength_nm: {
    label: t("Wavelength in nm (optional)"),
    hint: undefined,
    noun: t("The wavelength"),
    example: "637",
  },
  dilution: {
    label: t("Dilution"),
    hint: t("200 means 1:200. A concentration needs it, here or in setup.toml."),
    noun: t("The dilution"),
    example: "200",
  },
  channel_depth_um: {
    label: t("Channel depth in µm"),
    hint: t("A concentration needs this and the pixel size too."),
    noun: t("The channel depth"),
    example: "50",
  },
};

export type StatedOptics = Partial<Record<keyof typeof INPUTS, number>>;

/** Those that change this assay's result. */
export function OpticsInputs({ assay }: { assay: string }) {
  const asked = useAssay(assay)?.asked_optics ?? ["pixel_size_um"];
  return Object.entries(INPUTS)
    .filter(([name]) => asked.includes(name))
    .map(([name, { label, hint }]) => (
      <Input key={name} {...{ name, label, hint }} inputMode="decimal" autoComplete="off" />
    ));
}

/** Numbers may have a decimal point or a decimal comma, and a dilution may be "1:200". */
export function statedOptics(value: (name: string) => string): StatedOptics {
  const stated = Object.entries(INPUTS).flatMap(([name, { noun, example }]) => {
    const text = value(name).trim();
    if (!text) return [];
    const digits = name === "dilution" ? text.replace(/^1\s*[:/]/, "") : text;
    // "1,000" may be one or a thousand, and only a pixel size has three decimals.
    const isAmbiguous = name !== "pixel_size_um" && /[.,]\d{3}$/.test(digits);
    const number = Number(digits.replace(",", "."));
    if (number > 0 && Number.isFinite(number) && !isAmbiguous) return [[name, number] as const];
    const said = { noun, example, text };
    throw new Error(
      t("{{noun}} must be a number above zero, such as {{example}}, not “{{text}}”.", said),
    );
  });
  return Object.fromEntries(stated);
}
