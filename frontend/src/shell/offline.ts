/** Keeps this version of the app's own files in the browser, for the service worker to serve. */
export async function keepAppForOffline(): Promise<void> {
  if (!isSecureContext) return;
  const named = document.querySelectorAll<HTMLScriptElement | HTMLLinkElement>("script, link");
  const assets = [...named].map((each) => ("src" in each ? each.src : each.href));
  const wanted = [`${location.origin}/`, ...assets];
  const cache = await caches.open("hemolux-app");
  await cache.addAll(wanted);
  const outdated = (await cache.keys()).filter(({ url }) => !wanted.includes(url));
  await Promise.all(outdated.map((request) => cache.delete(request)));
  await navigator.serviceWorker.register("/service-worker.js");
}
