import { language, type Language, LANGUAGES, switchLanguage } from ".";

/** Offers each other language under its own name, for someone who cannot read this one. */
export function LanguageSwitch() {
  return (Object.keys(LANGUAGES) as Language[])
    .filter((code) => code !== language)
    .map((code) => (
      <button
        key={code}
        type="button"
        className="link"
        lang={code}
        onClick={() => switchLanguage(code)}
      >
        {LANGUAGES[code]}
      </button>
    ));
}
