import { ImageOff } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { withQuery } from "../annotation/addresses";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { FieldMap } from "../viewer/FieldMap";
import { tilesOf } from "../viewer/tiles";
import styles from "./Reviews.module.css";

interface Props {
  field: Schemas["BlindField"];
  tiles: string;
  light: string;
}

export function BlindField({ field, tiles, light }: Props) {
  const target = useRef<HTMLDivElement>(null);
  const [attempt, setAttempt] = useState(0);
  const [failed, setFailed] = useState<string>();
  const shown = `${tiles} ${light} ${attempt}`;
  useEffect(() => {
    const [size] = field.levels;
    if (!target.current || !size) return;
    const map: FieldMap = new FieldMap(target.current, size, {
      onClick: (point) => map.inspect({ ...point, width: null, height: null }),
      // A tile that is missing must not pass for a part of the field with nothing in it.
      onTileError: () => setFailed(shown),
    });
    map.showPictures([
      tilesOf({ ...field, ...size }, (level, column, row) =>
        withQuery(`${tiles}/${level}/${column}/${row}/`, { light }),
      ),
    ]);
    return () => map.dispose();
  }, [field, tiles, light, shown]);
  return (
    <>
      <div
        ref={target}
        className={styles.field}
        role="img"
        aria-label={t("The field. Drag to move, and scroll or pinch to zoom.")}
      />
      {failed === shown && (
        <Button icon={ImageOff} onClick={() => setAttempt(attempt + 1)}>
          {t("The picture did not load. Try again")}
        </Button>
      )}
    </>
  );
}
