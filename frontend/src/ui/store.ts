import { useSyncExternalStore } from "react";

/** State that outlives any page, such as an upload under way. */
export function createStore<State>(state: State) {
  const listeners = new Set<() => void>();
  const get = () => state;
  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  function set(next: State): void {
    state = next;
    listeners.forEach((listener) => listener());
  }
  const useValue = () => useSyncExternalStore(subscribe, get);
  return { get, set, useValue };
}
