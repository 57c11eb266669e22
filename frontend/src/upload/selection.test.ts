import { expect, test } from "vitest";
import { addFiles, type ChosenFile } from "./selection";

const chosen = (path: string, lastModified = 0) => ({
  path,
  file: new File(["pixels"], path, { lastModified }),
});
const paths = (files: ChosenFile[]) => files.map(({ path }) => path);

test("a file chosen twice is sent once", () => {
  expect(paths(addFiles([chosen("a.jpg")], [chosen("a.jpg")]))).toEqual(["a.jpg"]);
});

test("another file of the same name is kept under a new one", () => {
  const photos = [1, 2, 3, 2].map((time) => chosen("film.1/image.jpg", time));
  expect(paths(addFiles([], photos))).toEqual([
    "film.1/image (2).jpg",
    "film.1/image (3).jpg",
    "film.1/image.jpg",
  ]);
});

test("files are sent in the order of their numbers", () => {
  expect(paths(addFiles([chosen("10.jpg")], [chosen("9.jpg")]))).toEqual(["9.jpg", "10.jpg"]);
});
