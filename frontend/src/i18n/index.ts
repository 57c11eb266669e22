// The English text is the key. Each feature keeps its French in a fr.json beside its code.
import i18next from "i18next";

export const LANGUAGES = { en: "English", fr: "Français" };
export type Language = keyof typeof LANGUAGES;

/** Django reads the same cookie, so that the server's messages and PDFs follow the page. */
const COOKIE = "django_language";
const YEAR_SECONDS = 365 * 24 * 3600;

// Unit tests run without a page.
const page = typeof document === "undefined" ? undefined : document;
const chosen = new RegExp(`\\b${COOKIE}=(\\w+)`).exec(page?.cookie ?? "")?.[1];

export const language =
  [chosen, ...(page ? navigator.languages : [])]
    .map((tag) => tag?.slice(0, 2))
    .find((code): code is Language => code !== undefined && code in LANGUAGES) ?? "en";

const catalogues = import.meta.glob<Record<string, string>>("../*/fr.json", {
  eager: true,
  import: "default",
});
const french = Object.fromEntries(Object.values(catalogues).flatMap(Object.entries));

void i18next.init({
  lng: language,
  resources: { fr: { translation: french } },
  fallbackLng: false,
  initAsync: false,
  keySeparator: false,
  nsSeparator: false,
  // React escapes what it shows.
  interpolation: { escapeValue: false },
});
page?.documentElement.setAttribute("lang", language);

/** `t("Add fields to {{slide}}", { slide })`. The language is fixed until the page is reloaded. */
export function t(text: string, values: Record<string, string | number> = {}): string {
  return i18next.t(text, values);
}

export function switchLanguage(to: Language): void {
  document.cookie = `${COOKIE}=${to}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  location.reload();
}
