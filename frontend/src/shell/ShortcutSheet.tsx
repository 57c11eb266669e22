import { t } from "../i18n";
import { Dialog } from "../ui/Dialog";
import { SHORTCUTS } from "../ui/shortcuts";
import styles from "./ShortcutSheet.module.css";

export function ShortcutSheet({ onClose }: { onClose: () => void }) {
  const shortcuts = Object.values(SHORTCUTS);
  const groups = new Set(shortcuts.map((shortcut) => shortcut.group));
  return (
    <Dialog title={t("Keyboard shortcuts")} onClose={onClose}>
      <div className={styles.sheet}>
        {[...groups].map((group) => (
          <section key={group}>
            <h3>{group}</h3>
            <dl>
              {shortcuts
                .filter((shortcut) => shortcut.group === group)
                .map(({ keys, does }) => (
                  <div key={does}>
                    <dt className="muted">{does}</dt>
                    <dd>
                      {(keys.length > 2 ? [`${keys[0]}–${keys.at(-1)}`] : keys).map((key) => (
                        <kbd key={key}>{key}</kbd>
                      ))}
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
      <small>
        {t("Arrow keys pan the picture. In the gallery they move, Space ticks and Enter opens.")}
      </small>
    </Dialog>
  );
}
