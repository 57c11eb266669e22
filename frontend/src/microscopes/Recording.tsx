import { Circle } from "lucide-react";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { Form, Input } from "../ui/Form";
import { formatNumber, rounded } from "../ui/format";
import type { Command } from "./remote";

export const MAX_SECONDS = 3600;

export function RecordButtons({ ask }: { ask: (command: Command) => void }) {
  return (
    <Form
      onSubmit={(value) =>
        ask({ type: "capture", light: "model", advance: false, seconds: Number(value("seconds")) })
      }
    >
      <Input
        label={t("Seconds to record")}
        name="seconds"
        type="number"
        min={1}
        max={MAX_SECONDS}
        defaultValue={60}
        required
      />
      <div className="row">
        <Button type="submit" variant="primary" icon={Circle}>
          {t("Count particles")}
        </Button>
        <Button variant="quiet" onClick={() => ask({ type: "finish_slide" })}>
          {t("Finish slide")}
        </Button>
      </div>
    </Form>
  );
}

/** What the microscope's own PC has made of its camera's stream so far. */
export function LiveCounts({ live }: { live: Schemas["LiveCounts"] }) {
  const rate = live.events_per_second;
  const counts = Object.entries(live.counts).sort();
  return (
    <section aria-label={t("Live counts")}>
      <Facts
        facts={[
          ...counts.map(([name, number]): [string, string] => [name, formatNumber(number)]),
          [t("Particles a second"), rate === null ? "" : rounded(rate)],
          [t("Frames seen"), formatNumber(live.frames)],
          [t("Frames dropped"), formatNumber(live.dropped_frames)],
        ]}
      />
    </section>
  );
}
