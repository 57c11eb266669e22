import { v4 as uuid } from "uuid";
import type { Schemas } from "../api/client";
import { followSocket } from "../api/socket";
import { createStore } from "../ui/store";
import { type Content, type Label, sidesById } from "../viewer/labels";
import { type Change, enqueue, type FieldMark, savedListeners } from "./outbox";

export type FieldMarks = Schemas["FieldMarks"];
type Side = Schemas["Label"];

/** A new version of a label. With no `before`, the label is new. */
export interface Edit {
  id: string;
  field: string;
  before?: Label;
  after: Content;
  /** Replaces every side of a conflict. Any other edit replaces only its author's own. */
  resolves?: boolean;
}

/** One action of the user's, as undo and redo see it. */
interface Step {
  edits: Edit[];
  completions: Omit<FieldMark, "id">[];
}

/** What one user has heard of a slide's labels since opening it, and what they have done to them. */
export class SlideLabels {
  /** Listings are cached under this, since they are current only together with what was heard. */
  readonly key = uuid();
  readonly heard = createStore({
    sides: new Map<string, Side[]>(),
    marks: new Map<string, FieldMarks>(),
  });
  /** The cursor of the oldest listing, from which the socket must tell everything. */
  readonly since = createStore<number | undefined>(undefined);
  readonly history = createStore({ done: [] as Step[], undone: [] as Step[] });
  /** Where to return to from a cell's context. */
  readonly lastInGallery = createStore<{ address?: string; cell?: string }>({});
  private readonly ownVersions = new Map<string, string>();

  constructor(
    readonly slide: string,
    readonly user: { id: string; username: string },
  ) {}

  listedAt(cursor: number): void {
    this.since.set(Math.min(cursor, this.since.get() ?? Infinity));
  }

  /** Hears others' changes, and the answers to our own, until the returned function is called. */
  follow(since: number): () => void {
    let cursor = since;
    return followSocket(() => `/ws/v1/labels/?slide=${this.slide}&since=${cursor}`, {
      onMessage: (message) => {
        const news = message as { cursor: number; labels: Side[]; marks: FieldMarks[] };
        cursor = news.cursor;
        this.hear(news.labels, news.marks);
      },
    });
  }

  hearSaved(labels: Side[], marks: FieldMark[]): void {
    const fields = [...new Set(marks.map(({ field }) => field))];
    const known = this.heard.get().marks;
    this.hear(
      labels,
      fields.map((field) => withMarks(field, known.get(field), marks)),
    );
  }

  /** Saves one action, which one undo takes back. */
  act(edits: Edit[], completions: Step["completions"] = []): void {
    if (!edits.length && !completions.length) return;
    const basesOf = ({ before, resolves }: Edit) =>
      (before?.sides?.filter(({ author }) => resolves || author === this.user.username) ?? [before])
        .filter((side) => side !== undefined)
        .map(({ version }) => version);
    this.save({ edits, completions }, basesOf);
    this.history.set({ done: [...this.history.get().done, { edits, completions }], undone: [] });
  }

  markSearched(mark: Omit<FieldMark, "id" | "kind">): void {
    enqueue(this.user.id, this.slide, [], [{ ...mark, id: uuid(), kind: "searched" }]);
  }

  /** Gives the first label that it changed, so that the page can show it. */
  travel(direction: "undo" | "redo"): Edit | undefined {
    const { done, undone } = this.history.get();
    const step = (direction === "undo" ? done : undone).at(-1);
    if (!step) return undefined;
    // It replaces our own last version only, so a colleague's later change becomes a conflict.
    const basesOf = ({ id }: Edit) => [this.ownVersions.get(id) ?? id];
    this.save(direction === "undo" ? reversed(step) : step, basesOf);
    this.history.set(
      direction === "undo"
        ? { done: done.slice(0, -1), undone: [...undone, step] }
        : { done: [...done, step], undone: undone.slice(0, -1) },
    );
    return step.edits[0];
  }

  private save({ edits, completions }: Step, basesOf: (edit: Edit) => string[]): void {
    const changes = edits.map((edit): Change => {
      const { id, field, after } = edit;
      const change = { ...contentOf(after), id, field, version: uuid(), bases: basesOf(edit) };
      this.ownVersions.set(id, change.version);
      return change;
    });
    const marks = completions.map((mark) => ({ ...mark, id: uuid() }));
    enqueue(this.user.id, this.slide, changes, marks);
  }

  private hear(labels: Side[], marks: FieldMarks[]): void {
    if (!labels.length && !marks.length) return;
    const known = this.heard.get();
    const sides = labels.length ? new Map(known.sides) : known.sides;
    for (const [id, latest] of sidesById(labels)) {
      // The answer to a change may arrive after the socket has told of a later one.
      if (newest(latest) >= newest(sides.get(id) ?? [])) sides.set(id, latest);
    }
    const byField = marks.map((each) => [each.field, each] as const);
    this.heard.set({ sides, marks: new Map([...known.marks, ...byField]) });
  }
}

let current: SlideLabels | undefined;
savedListeners.add(({ slide, labels, marks }) => {
  if (current?.slide === slide) current.hearSaved(labels, marks);
});

/** The same for the gallery and the field, so that undo works across them. */
export function slideLabels(slide: string, user: SlideLabels["user"]): SlideLabels {
  if (current?.slide !== slide || current.user.id !== user.id) {
    current = new SlideLabels(slide, user);
  }
  return current;
}

/** A field's marks once those of `added` that are its own have been made. */
export function withMarks(field: string, known: FieldMarks | undefined, added: FieldMark[]) {
  const complete = new Set(known?.complete_classes);
  const searched = [...(known?.searched ?? [])];
  for (const mark of added.filter((each) => each.field === field)) {
    if (mark.kind === "searched") searched.push(mark as Schemas["Area"]);
    else complete[mark.kind === "complete" ? "add" : "delete"](mark.class_name ?? "");
  }
  const searched_share = known?.searched_share ?? 0;
  return { field, complete_classes: [...complete], searched, searched_share };
}

function reversed({ edits, completions }: Step): Step {
  return {
    edits: edits.map((edit) => ({
      ...edit,
      after: edit.before ?? { ...edit.after, deleted: true },
    })),
    completions: completions.map((mark) => ({
      ...mark,
      kind: mark.kind === "complete" ? "incomplete" : "complete",
    })),
  };
}

function contentOf(label: Content): Content {
  const { class_name, verdict, species, stage, x, y, width, height, finding, deleted } = label;
  return { class_name, verdict, species, stage, x, y, width, height, finding, deleted };
}

function newest(sides: Side[]): number {
  return Math.max(0, ...sides.map((side) => Date.parse(side.created_at)));
}
