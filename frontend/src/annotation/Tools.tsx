import { CircleDot, MousePointer2, Square } from "lucide-react";
import { t } from "../i18n";
import { heading } from "../ui/format";
import { useShortcut } from "../ui/shortcuts";
import { Segments } from "../viewer/Segments";
import styles from "./Field.module.css";

export type Tool = "select" | "point" | "box";

const TOOLS = [
  { name: "select", title: t("Select"), prefix: <MousePointer2 /> },
  { name: "point", title: t("Point"), prefix: <CircleDot /> },
  { name: "box", title: t("Box"), prefix: <Square /> },
] as const;

interface Props {
  tool: Tool;
  classes: string[];
  drawnClass: string;
  /** While a cell is selected, the digits name its class instead. */
  takesDigits: boolean;
  onTool: (tool: Tool) => void;
  onClass: (name: string) => void;
}

export function Tools({ tool, classes, drawnClass, takesDigits, onTool, onClass }: Props) {
  useShortcut("select", () => onTool("select"));
  useShortcut("point", () => onTool("point"));
  useShortcut("box", () => onTool("box"));
  useShortcut("chooseClass", (index) => takesDigits && onClass(classes[index] ?? drawnClass));
  return (
    <div className={styles.tools}>
      <Segments
        label={t("Tool")}
        options={TOOLS.map(({ name, ...rest }) => ({
          ...rest,
          checked: name === tool,
          onChoose: () => onTool(name),
        }))}
      />
      <Segments
        label={t("Class of new labels")}
        options={classes.map((name) => ({
          title: heading(name),
          checked: name === drawnClass,
          onChoose: () => onClass(name),
        }))}
      />
    </div>
  );
}
