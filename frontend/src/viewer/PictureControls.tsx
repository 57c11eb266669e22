import { ReconstructionLayer } from "../reconstruction/ReconstructionLayer";
import type { Field } from "../slides/queries";
import { ContrastControl } from "./ContrastControl";
import { LightChooser } from "./LightChooser";
import type { Picture } from "./picture";
import { ProbabilitySwitch } from "./ProbabilitySwitch";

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
