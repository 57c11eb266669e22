type Query = Record<string, string | number | boolean | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

export type GalleryFilter = {
  /** Class names, joined by commas. The default is every class that is not healthy. */
  class?: string;
  verdict?: "unreviewed" | "accepted" | "rejected" | "unsure" | "added";
  order?: "score" | "doubt";
  field?: string;
  /** The default is the model's threshold. */
  min_score?: number;
};

export function galleryAddress(slideId: string, filter: GalleryFilter = {}): string {
  return withQuery(`/slides/${slideId}/gallery`, filter);
}

type Place = { field?: string; finding?: string; label?: string; x?: number; y?: number };

/** A field to label, opened at a finding, a label or a point. */
export function annotateAddress(slideId: string, place: Place = {}): string {
  return withQuery(`/slides/${slideId}/annotate`, place);
}

export function cropAddress(
  fieldId: string,
  { x, y, size, light }: { x: number; y: number; size?: number; light?: string },
): string {
  return withQuery(`/api/v1/fields/${fieldId}/crop/`, {
    x: Math.round(x),
    y: Math.round(y),
    size: size && Math.round(size),
    light,
  });
}

export function findingCropAddress(findingId: string): string {
  return `/api/v1/findings/${findingId}/crop/`;
}
