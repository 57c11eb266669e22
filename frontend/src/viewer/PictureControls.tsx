import { t } from "../i18n";
import { ReconstructionLayer } from "../reconstruction/ReconstructionLayer";
import type { Field } from "../slides/queries";
import { Input } from "../ui/Form";
import { ContrastControl } from "./ContrastControl";
import { LightChooser } from "./LightChooser";
import type { Picture } from "./picture";
import { ProbabilitySwitch } from "./ProbabilitySwitch";
import { Segments } from "./Segments";

/** The sections of a side panel that say how a field is shown. */
export function PictureControls({ field, picture }: { field: Field; picture: Picture }) {
  const { capture, analysis } = field;
  if (!capture) return null;
  return (
    <>
      <section>
        {capture.is_recording && (
          <Input
            label={t("Frame")}
            type="number"
            min={0}
            max={capture.frames - 1}
            value={picture.lighting?.frame ?? 0}
            onChange={({ target }) =>
              picture.setChoice({ frame: Math.max(Math.round(target.valueAsNumber) || 0, 0) })
            }
          />
        )}
        {picture.lighting && !capture.is_recording && (
          <LightChooser field={field} lighting={picture.lighting} onChoose={picture.setChoice} />
        )}
        {capture.is_reconstructed && (
          <Segments
            label={t("Picture")}
            options={[false, true].map((raw) => ({
              title: raw ? t("As recorded") : t("Reconstructed"),
              checked: picture.isRaw === raw,
              onChoose: () => picture.setRaw(raw),
            }))}
          />
        )}
        <ContrastControl field={field} picture={picture} />
      </section>
      {analysis && field.state === "analysed" && !capture.is_recording && (
        <ProbabilitySwitch
          analysisId={analysis.id}
          capture={capture}
          onChange={picture.setProbability}
        />
      )}
      <ReconstructionLayer field={field} view={picture.view} onChange={picture.setReconstruction} />
    </>
  );
}
