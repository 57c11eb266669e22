import { GitMerge } from "lucide-react";
import { useMemo } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatNumber, heading } from "../ui/format";
import { useShortcut } from "../ui/shortcuts";
import { describeLabel, isPlaced, type Label } from "../viewer/labels";
import { LayerSwitch } from "../viewer/LayerSwitch";

interface Props {
  labels: Label[];
  selected: Label | undefined;
  error: Error | null;
  visible: boolean;
  onVisible: (visible: boolean) => void;
  onInspect: (id: string | undefined) => void;
}

/** A field's labels in sum, and the ways to those that cannot be clicked or need attention. */
export function LabelsSection({ labels, selected, error, visible, onVisible, onInspect }: Props) {
  const { tally, conflicts, unplaced } = useMemo(() => {
    const tally = new Map<string, number>();
    for (const { verdict, class_name, sides } of labels) {
      const name = verdict === "confirmed" ? class_name : verdict;
      if (!sides) tally.set(name, (tally.get(name) ?? 0) + 1);
    }
    const conflicts = labels.filter(({ sides }) => sides);
    return { tally, conflicts, unplaced: labels.filter((label) => !isPlaced(label)) };
  }, [labels]);
  const stepThrough = (among: Label[]) =>
    onInspect(among[(among.findIndex(({ id }) => id === selected?.id) + 1) % among.length]?.id);
  useShortcut("labels", () => onVisible(!visible));
  useShortcut("nextLabel", () => stepThrough(labels));
  return (
    <section>
      <LayerSwitch layer="labels" total={labels.length} on={visible} onChange={onVisible} />
      <ErrorNotice error={error} />
      {tally.size > 0 && (
        <small>
          {[...tally].map(([name, total]) => `${heading(name)} ${formatNumber(total)}`).join(" · ")}
        </small>
      )}
      {unplaced.map((label) => (
        <button key={label.id} type="button" className="link" onClick={() => onInspect(label.id)}>
          {t("The whole field: {{label}}", { label: describeLabel(label) })}
        </button>
      ))}
      {conflicts.length > 0 && (
        <Button icon={GitMerge} onClick={() => stepThrough(conflicts)}>
          {count(conflicts.length, "conflict")}
        </Button>
      )}
    </section>
  );
}
