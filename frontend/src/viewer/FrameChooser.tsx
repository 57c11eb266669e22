import { useShortcut } from "../ui/shortcuts";

interface Props {
  frames: number;
  frame: number;
  onChange: (frame: number) => void;
}

export function FrameChooser({ frames, frame, onChange }: Props) {
  useShortcut("nextFrame", () => onChange(Math.min(frame + 1, frames - 1)));
  useShortcut("previousFrame", () => onChange(Math.max(frame - 1, 0)));
  return (
    <label className="stack tight">
      <span className="row spread">
        <strong>Frame</strong>
        {frame + 1} of {frames}
      </span>
      <input
        type="range"
        min={1}
        max={frames}
        value={frame + 1}
        onChange={(event) => onChange(event.target.valueAsNumber - 1)}
      />
    </label>
  );
}
