import { type KeyboardEvent, type PointerEvent, useMemo, useRef, useState } from "react";
import { t } from "../i18n";
import { LedArray } from "../models/LedArray";
import { describeLight, layOut, type Led, type Light } from "../models/leds";
import { Button } from "../ui/Button";
import { Select } from "../ui/Form";
import { formatNumber } from "../ui/format";
import styles from "./LedPainter.module.css";
import { type Brush, filled, painted, type Preset, PRESETS, strokeLevel } from "./presets";

interface Props {
  lights: Light[];
  /** From 0 to 1, for each light. */
  drive: number[];
  objectiveNa: number | null;
  onChange: (drive: number[]) => void;
  disabled?: boolean;
  /** Lights to cross out. */
  dead?: number[];
}

const ARROWS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** An LED array to paint by pointer or keyboard, or to fill from a preset. */
export function LedPainter({ lights, drive, objectiveNa, onChange, disabled, dead = [] }: Props) {
  const layout = useMemo(() => layOut(lights, objectiveNa), [lights, objectiveNa]);
  const { leds, radius, reach } = layout;
  const [brush, setBrush] = useState<Brush>({ level: 1, wavelengthNm: null });
  const [cursor, setCursor] = useState<Led>();
  // Pointer events can come faster than `drive` comes back.
  const stroke = useRef<{ brush: Brush; drive: number[]; last?: Led }>(null);
  const wavelengths = [...new Set(lights.flatMap((light) => light.wavelength_nm ?? []))];
  const presets = layout.byAngle ? (Object.keys(PRESETS) as Preset[]) : (["All", "None"] as const);
  const brushAt = (led: Led) => ({
    ...brush,
    level: strokeLevel(lights, drive, led.frames, brush),
  });

  function paintAt(event: PointerEvent<SVGSVGElement>, begins: boolean) {
    const toDrawing = event.currentTarget.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toDrawing);
    const led = leds.find((it) => Math.hypot(it.x - x, it.y - y) <= 1.05 * radius);
    setCursor(led);
    if (disabled) return;
    if (begins) stroke.current = { brush: led ? brushAt(led) : brush, drive };
    else if (!event.buttons) stroke.current = null;
    if (!led || !stroke.current || stroke.current.last === led) return;
    stroke.current.last = led;
    stroke.current.drive = painted(lights, stroke.current.drive, led.frames, stroke.current.brush);
    onChange(stroke.current.drive);
  }

  function onKeyDown(event: KeyboardEvent) {
    const arrow = ARROWS[event.key];
    if (arrow) setCursor(cursor ? (neighbour(leds, cursor, ...arrow) ?? cursor) : leds[0]);
    else if (event.key !== " " && event.key !== "Enter") return;
    else if (cursor && !disabled) onChange(painted(lights, drive, cursor.frames, brushAt(cursor)));
    event.preventDefault();
    event.stopPropagation();
  }

  const percent = (level = 0) => formatNumber(level, { style: "percent" });
  return (
    <div className="stack tight">
      <div className={styles.map} data-disabled={disabled}>
        <LedArray lights={lights} drive={drive} objectiveNa={objectiveNa} />
        <svg
          viewBox={`${-reach} ${-reach} ${2 * reach} ${2 * reach}`}
          role="application"
          aria-label={t("LED map. Arrow keys choose an LED, and Space paints it.")}
          tabIndex={0}
          onPointerDown={(event) => paintAt(event, true)}
          onPointerMove={(event) => paintAt(event, false)}
          onKeyDown={onKeyDown}
        >
          {leds
            .filter(({ frames }) => frames.some((frame) => dead.includes(frame)))
            .map(({ x, y, frames }) => (
              <path
                key={frames[0]}
                d={`M${x - radius} ${y - radius}l${2 * radius} ${2 * radius}m0 ${-2 * radius}l${-2 * radius} ${2 * radius}`}
              />
            ))}
          {cursor && <circle cx={cursor.x} cy={cursor.y} r={1.15 * radius} />}
        </svg>
      </div>
      <small className={styles.caption} aria-live="polite">
        {cursor
          ? `${describeLight({ ...lights[cursor.frames[0] ?? 0], wavelength_nm: null }, objectiveNa)}: ${cursor.frames.map((frame) => percent(drive[frame])).join(", ")}`
          : !disabled && t("Click or drag to paint. Click again to erase.")}
      </small>
      <fieldset className="stack tight" disabled={disabled}>
        <div className={styles.brush}>
          {wavelengths.length > 1 && (
            <Select
              label={t("Colour")}
              onChange={({ target }) =>
                setBrush({ ...brush, wavelengthNm: Number(target.value) || null })
              }
            >
              <option value="">{t("Every colour")}</option>
              {wavelengths.map((nm) => (
                <option key={nm} value={nm}>
                  {Math.round(nm)} nm
                </option>
              ))}
            </Select>
          )}
          <label>
            <span>
              {t("Level")} <span className="muted">{percent(brush.level)}</span>
            </span>
            <input
              type="range"
              min={0.05}
              max={1}
              step={0.05}
              value={brush.level}
              onChange={({ target }) => setBrush({ ...brush, level: target.valueAsNumber })}
            />
          </label>
        </div>
        <div className={styles.presets} role="group" aria-label={t("Presets")}>
          {presets.map((name) => (
            <Button key={name} onClick={() => onChange(filled(lights, objectiveNa, name, brush))}>
              {t(name)}
            </Button>
          ))}
        </div>
      </fieldset>
    </div>
  );
}

/** The nearest LED that way, with a step to the side counting double. */
function neighbour(leds: Led[], from: Led, x: number, y: number): Led | undefined {
  const ahead = (led: Led) => (led.x - from.x) * x + (led.y - from.y) * y;
  const cost = (led: Led) => ahead(led) + 2 * Math.abs((led.x - from.x) * y + (led.y - from.y) * x);
  return leds.filter((led) => ahead(led) > 1e-4).sort((a, b) => cost(a) - cost(b))[0];
}
