import { Dialog } from "../ui/Dialog";
import { SHORTCUTS } from "../ui/shortcuts";

export function ShortcutSheet({ onClose }: { onClose: () => void }) {
  const shortcuts = Object.values(SHORTCUTS);
  const groups = new Set(shortcuts.map((shortcut) => shortcut.group));
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {[...groups].map((group) => (
        <section key={group} className="stack tight">
          <h3>{group}</h3>
          <dl className="stack tight">
            {shortcuts
              .filter((shortcut) => shortcut.group === group)
              .map(({ keys, does }) => (
                <div key={does} className="row spread">
                  <dt className="muted">{does}</dt>
                  <dd className="row">
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
          </dl>
        </section>
      ))}
      <small>With the picture in focus, the arrow keys pan it.</small>
    </Dialog>
  );
}
