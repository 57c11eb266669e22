// Opens the app when the server is out of reach. It never touches the API.

/** TypeScript's own types for workers cannot be loaded beside those for pages. */
interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

const PROXY_HAS_NO_SERVER = [502, 504];

async function page(request: Request): Promise<Response> {
  const fresh = await fetch(request).catch(() => Response.error());
  const isOutOfReach = fresh.type === "error" || PROXY_HAS_NO_SERVER.includes(fresh.status);
  return (isOutOfReach ? await caches.match("/", { ignoreVary: true }) : undefined) ?? fresh;
}

/** An asset's name changes with its content. */
async function asset(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

addEventListener("fetch", (plain) => {
  const event = plain as FetchEvent;
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (pathname.startsWith("/assets/")) event.respondWith(asset(request));
  else if (request.mode === "navigate" && !/^\/(api\/|healthz)/.test(pathname)) {
    event.respondWith(page(request));
  }
});

export {};
