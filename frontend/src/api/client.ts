import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { language, t } from "../i18n";
import { words } from "../ui/format";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** A request that failed, with a message for people. Status 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly code = "",
  ) {
    super(message);
  }

  /** Whether the same request may well succeed in a moment. */
  get transient(): boolean {
    return [0, 408, 502, 503, 504].includes(this.status) || this.code === "checksum_mismatch";
  }

  /** Whether unsent work should wait: for the link, a new sign-in or the end of a blind reading. */
  get passing(): boolean {
    return this.transient || this.status === 401 || this.code === "blind_reading";
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this very computer answers even when the browser thinks that it is offline.
    mutations: { networkMode: "always" },
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.transient,
    },
  },
});

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    // Read each time, since it changes at sign-in.
    request.headers.set("X-CSRFToken", /\bcsrftoken=(\w+)/.exec(document.cookie)?.[1] ?? "");
    request.headers.set("Accept-Language", language);
  },
  onResponse({ response, schemaPath }) {
    if (response.status === 401 && schemaPath !== "/api/v1/auth/me/") {
      void queryClient.invalidateQueries({ queryKey: ["me"] });
    }
  },
});

interface Answer<Data> {
  data?: Data;
  /** A proxy in front of the server answers in a shape of its own. */
  error?: Partial<Schemas["Error"]>;
  response: Response;
}

/** The data of an `api` request. Throws `ApiError`. */
export async function answer<Data>(request: Promise<Answer<Data>>): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(t("The server cannot be reached. Check the connection."));
  });
  if (response.ok) return data as Data;
  const detail = error?.error;
  const byInput = Object.entries(detail?.fields ?? {}).map(
    ([input, message]) => `${t("Check the {{input}}.", { input: words(input) })} ${message}`,
  );
  throw new ApiError(
    byInput.join(" ") ||
      (detail?.message ??
        t("The server answered with error {{status}}.", { status: response.status })),
    response.status,
    detail?.code,
  );
}

/** Every row of a paginated list. */
export async function allPages<Row>(
  request: (page: number) => Promise<Answer<{ next?: string | null; results: Row[] }>>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let page = 1; ; page++) {
    const { next, results } = await answer(request(page));
    rows.push(...results);
    if (!next) return rows;
  }
}
