import { useEffect, useEffectEvent } from "react";

/** Every shortcut, in one table that both the handlers and the shortcut sheet read. */
export const SHORTCUTS = {
  help: { keys: ["?"], group: "Anywhere", does: "Show these shortcuts" },
  slides: { keys: ["s"], group: "Anywhere", does: "Go to the slides" },
  models: { keys: ["m"], group: "Anywhere", does: "Go to the models" },
  newSlide: { keys: ["n"], group: "Anywhere", does: "New slide" },
  search: { keys: ["/"], group: "Slide list", does: "Search" },
  nextFinding: { keys: ["j"], group: "Viewer", does: "Next finding" },
  previousFinding: { keys: ["k"], group: "Viewer", does: "Previous finding" },
  nextField: { keys: ["]", "d"], group: "Viewer", does: "Next field" },
  previousField: { keys: ["[", "a"], group: "Viewer", does: "Previous field" },
  nextFrame: { keys: ["."], group: "Viewer", does: "Next exposure or frame" },
  previousFrame: { keys: [","], group: "Viewer", does: "Previous exposure or frame" },
  zoomIn: { keys: ["+", "="], group: "Viewer", does: "Zoom in" },
  zoomOut: { keys: ["-"], group: "Viewer", does: "Zoom out" },
  fit: { keys: ["0"], group: "Viewer", does: "Show the whole field" },
  findings: { keys: ["f"], group: "Viewer", does: "Show or hide findings" },
  labels: { keys: ["l"], group: "Viewer", does: "Show or hide labels" },
} satisfies Record<string, { keys: string[]; group: string; does: string }>;

const TAKES_KEYS =
  "input:not([type=checkbox], [type=radio], [type=range]), select, textarea, dialog";

export function useShortcut(name: keyof typeof SHORTCUTS, action: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Many keyboards type brackets with AltGr, which also reports Ctrl and Alt.
    const modified =
      (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (modified || (event.target as Element).closest(TAKES_KEYS)) return;
    if (SHORTCUTS[name].keys.includes(event.key.toLowerCase())) {
      event.preventDefault();
      action();
    }
  });
  useEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
}
