import { expect, test } from "vitest";
import { cleanAccessionNumber } from "./scanner";

test.each(["27-0001", " 27-0001\t", "]C127-0001", "\u000227-0001\u0003", "\ufeff27-0001"])(
  "%j is the number on the label",
  (scanned) => expect(cleanAccessionNumber(scanned)).toBe("27-0001"),
);
