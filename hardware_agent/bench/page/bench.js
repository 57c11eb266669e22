// The technician's page. Whatever people or the agent wrote is set as text, never as markup.
import { formatNumber, t, translatePage } from "/words.js";

const STATE_EVERY_MS = 700;
const PREVIEW_EVERY_MS = 250;
const TOO_SATURATED = 0.001;

// A reload keeps control, and another tab is another person.
const pageId = (sessionStorage.page ??= crypto.randomUUID());
const part = (id) => document.getElementById(id);
let instrument = null;
let isWorking = false;
let calibrationStep = 0;
let referenceStep = null;
// The slide and its count of fields, when references were last asked for.
let referencedAt = null;

async function ask(path, command) {
  const post = command && { method: "POST", body: JSON.stringify(command) };
  const response = await fetch(path, { headers: { "X-Page": pageId }, ...post }).catch(() => {
    throw new Error(t("The agent is not running. Start it with: hemolux-agent run"));
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Any action takes control, unless someone else has it. Says whether all went well. */
async function perform(...commands) {
  part("error").textContent = "";
  isWorking = true;
  enable(false);
  try {
    for (const command of [{ type: "take_control" }, ...commands]) {
      await ask("/api/command", command);
    }
    return true;
  } catch (error) {
    part("error").textContent = error.message;
    return false;
  } finally {
    isWorking = false;
    await refresh();
  }
}

function enable(isEnabled) {
  for (const fieldset of document.querySelectorAll("fieldset")) fieldset.disabled = !isEnabled;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Leaves what is unchanged alone, so that an open list or a selection survives. */
function fill(id, ...children) {
  const filled = element("div", {}, ...children);
  if (filled.innerHTML !== part(id).innerHTML) part(id).replaceChildren(...filled.childNodes);
}

const heading = (name) => t(name.replaceAll("_", " ").replace(/^./, (it) => it.toUpperCase()));
const facts = (pairs) =>
  pairs.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
function size(bytes) {
  const [unit, value] = bytes < 1e9 ? ["megabyte", bytes / 1e6] : ["gigabyte", bytes / 1e9];
  return formatNumber(value, { style: "unit", unit, maximumFractionDigits: 1 });
}

function slideCard(slide) {
  const { summary } = slide;
  const coverage = summary?.coverage;
  const fields = [
    t("Fields: {}", slide.field_count),
    slide.pending_field_count && t("{} being analysed", slide.pending_field_count),
    slide.rejected_field_count && t("{} not counted", slide.rejected_field_count),
    slide.unsent_field_count && t("{} still to send", slide.unsent_field_count),
  ];
  const counts = Object.entries(slide.counts).map(([name, n]) => [heading(name), formatNumber(n)]);
  return element(
    "article",
    { ariaLabel: slide.accession_number },
    element("h3", {}, slide.accession_number),
    element("small", {}, fields.filter(Boolean).join(" · ")),
    element("dl", {}, ...facts(counts)),
    summary && element("p", {}, element("b", {}, `${heading(summary.call)}. `), summary.reason),
    ...(summary?.lines ?? []).map((line) => element("small", {}, line)),
    coverage &&
      element(
        "label",
        {},
        `${coverage.name}: ${formatNumber(coverage.examined)} / ${formatNumber(coverage.needed)}`,
        element("progress", { max: coverage.needed, value: coverage.examined }),
      ),
    element("small", {}, t("Unreviewed counts by {}", slide.model_title)),
    slide.is_open && element("p", { className: "notice caution" }, slide.advice),
  );
}

function showSlides({ status, slides }) {
  const open = slides.find((slide) => slide.is_open);
  const earlier = slides.filter((slide) => slide !== open).map(slideCard);
  const assays = Object.keys(status.models);
  part("start").hidden = Boolean(open);
  part("capture").hidden = !open;
  part("no-model").hidden = assays.length > 0;
  fill("assay", ...assays.map((name) => new Option(heading(name), name)));
  fill("open-slide", open && slideCard(open));
  fill("earlier", ...(earlier.length ? earlier : [element("small", {}, t("None yet"))]));
}

function showReferences({ status: { reference_step: step, slide } }) {
  const now = slide?.is_open && `${slide.id}/${slide.field_count}`;
  referenceStep = step?.name;
  if (step) referencedAt = now;
  part("references").hidden = now !== referencedAt;
  part("take-references").hidden = !step;
  const instruction = step?.instruction ?? "The references are taken. Put the slide back.";
  fill("reference-instruction", t(instruction));
}

function showBacklog({ link_problem, status: { spool } }) {
  const days = spool.days_until_full;
  const waiting = `${t("Fields: {}", spool.backlog_fields)} · ${size(spool.backlog_bytes)}`;
  fill(
    "backlog",
    ...facts([
      [t("Waiting"), spool.backlog_fields ? waiting : t("Nothing to send")],
      [t("Room left"), size(spool.room_bytes)],
      [
        t("Days until the spool fills"),
        days === null ? "–" : days > 365 ? "> 365" : String(Math.floor(days)),
      ],
    ]),
  );
  fill(
    "link",
    t(link_problem ? "Offline: slides are kept and sent later" : "Linked to the server"),
  );
  part("link").classList.toggle("caution", Boolean(link_problem));
  fill("link-problem", link_problem);
  fill("refusals", spool.refusals.join(" "));
}

function showDevices({ name, has_control, status }) {
  const has = { lights: instrument?.lights.length, stage: instrument?.has_stage };
  for (const it of document.querySelectorAll("[data-needs]")) it.hidden = !has[it.dataset.needs];
  document.title = `${name} · Hemolux`;
  fill("name", name);
  fill("problem", status.problem);
  fill("controller", !has_control && status.controller && t("{} has control", status.controller));
  fill("activity-name", heading(status.activity));
  part("simulated").hidden = !instrument?.optics.simulated;
  part("activity").hidden = status.activity === "idle";
  part("stop").hidden = status.activity !== "capturing";
  part("progress").value = status.total ? status.done / status.total : 0;
  enable(status.activity === "idle" && !isWorking);
}

async function refresh() {
  try {
    const state = await ask("/api/state");
    instrument = state.status.problem ? null : (instrument ?? (await ask("/api/instrument")));
    for (const show of [showDevices, showSlides, showReferences, showBacklog]) show(state);
  } catch (error) {
    instrument = null;
    fill("problem", error.message);
    fill("link");
  }
}

async function refreshPreview() {
  if (document.hidden) return;
  const preview = instrument && (await ask("/api/preview").catch(() => null));
  part("preview").hidden = !preview;
  if (!preview) return;
  const { focus, saturated_share: share } = preview.meters;
  part("preview").src = `data:image/jpeg;base64,${preview.jpeg}`;
  // The best focus fades, so that the bar follows the slide in view.
  part("focus").max = Math.max(focus, 0.995 * part("focus").max, 1);
  part("focus").value = focus;
  part("saturation").value = share;
  part("saturation").classList.toggle("danger", share > TOO_SATURATED);
  fill("focus-value", formatNumber(focus, { maximumSignificantDigits: 3 }));
  fill("saturation-value", formatNumber(share, { style: "percent", maximumFractionDigits: 2 }));
}

function brightField() {
  const isBright = ({ mode, na_x, na_y }) =>
    mode === "transmission" && Math.hypot(na_x, na_y) < instrument.optics.objective_na;
  return { type: "show", drive: instrument.lights.map((light) => Number(isBright(light))) };
}

async function showCalibration(number) {
  calibrationStep = number;
  instrument = await ask("/api/instrument");
  const step = instrument?.calibration_steps[number];
  const outcome = ["Calibrated. Put the slide back.", ...(instrument?.calibration?.warnings ?? [])];
  fill("instruction", (step ? [step.instruction] : outcome).map((text) => t(text)).join(" "));
  part("measure").hidden = !step;
  part("calibration").hidden = !instrument;
}

const clicks = {
  "light-on": () => perform(brightField()),
  "light-off": () => perform({ type: "off" }),
  autofocus: () => perform({ type: "autofocus" }),
  "capture-field": () => perform({ type: "capture", advance: false }),
  finish: () => perform({ type: "finish_slide" }, { type: "release_control" }),
  stop: () => perform({ type: "stop", at_once: true }),
  "take-references": () => perform({ type: "take_references", step: referenceStep }),
  calibrate: () => showCalibration(0),
  "close-calibration": () => (part("calibration").hidden = true),
  async measure() {
    const step = instrument.calibration_steps[calibrationStep].name;
    if (await perform({ type: "calibrate", step })) await showCalibration(calibrationStep + 1);
  },
};
for (const [id, act] of Object.entries(clicks)) part(id).addEventListener("click", act);

part("start").addEventListener("submit", async (event) => {
  event.preventDefault();
  const start = { type: "start_slide", ...Object.fromEntries(new FormData(event.target)) };
  if (await perform(start, ...(instrument?.lights.length ? [brightField()] : []))) {
    // The assay stays chosen. The next patient must not inherit these.
    for (const input of event.target.querySelectorAll("input")) input.value = "";
  }
});

part("capture").addEventListener("submit", (event) => {
  event.preventDefault();
  void perform({ type: "capture", fields: event.target.elements.fields.valueAsNumber });
});

async function repeat(work, pauseMs) {
  for (;;) {
    await work();
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}

translatePage();
part("preview").alt = t("Live preview");
void repeat(refresh, STATE_EVERY_MS);
void repeat(refreshPreview, PREVIEW_EVERY_MS);
