import { Wifi, WifiOff } from "lucide-react";
import { Facts } from "../ui/Facts";
import { count, formatBytes } from "../ui/format";
import { Badge } from "../ui/Status";
import type { FleetMicroscope } from "./queries";
import { ago } from "./states";

export function Contact({ microscope }: { microscope: FleetMicroscope }) {
  if (microscope.is_online) return <Badge tone="working" icon={Wifi} title="Online" />;
  const tone = microscope.last_contact_at ? "caution" : "neutral";
  return <Badge tone={tone} icon={WifiOff} title="Offline" />;
}

export function Vitals({ microscope }: { microscope: FleetMicroscope }) {
  const { backlog_fields: fields, backlog_bytes: bytes } = microscope;
  const backlog = fields ? `${count(fields, "field")}, ${formatBytes(bytes ?? 0)}` : "None";
  const age = microscope.is_online ? "" : " at last contact";
  return (
    <Facts
      facts={[
        ["Last contact", ago(microscope.last_contact_at)],
        ["Backlog", fields === null ? "Not known" : backlog + age],
        ["Calibrated", ago(microscope.calibrated_at)],
        ["Problem", microscope.problem],
      ]}
    />
  );
}
