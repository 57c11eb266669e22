/** A file and its path from where the user took it, such as "film/images/1.jpg". */
export interface ChosenFile {
  path: string;
  file: File;
}

/** The server groups images into fields once it has these. */
export function isSideFile(name: string): boolean {
  return /\.(csv|toml|xml|json|geojson|txt|names|ya?ml)$/i.test(name);
}

const naturalOrder = new Intl.Collator("en", { numeric: true });

/** Ignores a file chosen twice, and renames another of the same name: phones reuse "image.jpg". */
export function addFiles(chosen: ChosenFile[], more: ChosenFile[]): ChosenFile[] {
  const files = new Map(chosen.map(({ path, file }) => [path, file]));
  for (const { path: wanted, file } of more) {
    const isOther = (held?: File) =>
      held && (held.size !== file.size || held.lastModified !== file.lastModified);
    let path = wanted;
    for (let copy = 2; isOther(files.get(path)); copy++) {
      path = wanted.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
    }
    files.set(path, file);
  }
  return [...files]
    .map(([path, file]) => ({ path, file }))
    .sort((a, b) => naturalOrder.compare(a.path, b.path));
}

export function totalBytes(chosen: ChosenFile[]): number {
  return chosen.reduce((sum, { file }) => sum + file.size, 0);
}
