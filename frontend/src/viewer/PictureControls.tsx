import { t } from "../i18n";
import { ReconstructionLayer } from "../reconstruction/ReconstructionLayer";
import type { Field } from "../slides/queries";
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
        {picture.lighting && (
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
      {analysis && field.state === "analysed" && (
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
