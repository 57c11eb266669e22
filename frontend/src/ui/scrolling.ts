import { type RefObject, useEffect } from "react";

/**
 * Scrolls a positioned list to its `aria-current` item whenever `current` changes.
 * Unlike `scrollIntoView`, it never moves the page, which would take the picture out of sight.
 */
export function useKeptInView(list: RefObject<HTMLElement | null>, current: unknown): void {
  useEffect(() => {
    const pane = list.current;
    const item = pane?.querySelector<HTMLElement>('[aria-current="true"]');
    if (!pane || !item) return;
    const nearest = (scroll: number, start: number, size: number, visible: number) =>
      Math.min(Math.max(scroll, start + size - visible), start);
    pane.scrollTo(
      nearest(pane.scrollLeft, item.offsetLeft, item.offsetWidth, pane.clientWidth),
      nearest(pane.scrollTop, item.offsetTop, item.offsetHeight, pane.clientHeight),
    );
  }, [list, current]);
}
