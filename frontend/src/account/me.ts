import { type QueryKey, queryOptions } from "@tanstack/react-query";
import { createContext, use } from "react";
import { answer, api, ApiError, queryClient, type Schemas } from "../api/client";
import { orRemembered, remember } from "../api/remembered";

export type Me = Schemas["Me"];

const NOT_ME = { predicate: ({ queryKey }: { queryKey: QueryKey }) => queryKey[0] !== "me" };

/** Gives null when nobody is signed in. */
export const meQuery = queryOptions({
  queryKey: ["me"],
  async queryFn({ queryKey }) {
    const request = answer(api.GET("/api/v1/auth/me/")).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 401) return null;
      throw error;
    });
    const me = await orRemembered("me", request);
    // Someone else may have signed in, in another tab.
    if (me && me.id !== queryClient.getQueryData<Me | null>(queryKey)?.id) {
      void queryClient.resetQueries(NOT_ME);
    }
    return me;
  },
});

/** Also forgets all that the previous user of this browser was shown. */
export function switchUser(me: Me | null): void {
  // An answer that is still on its way is about the previous login.
  void queryClient.cancelQueries({ queryKey: meQuery.queryKey });
  queryClient.removeQueries(NOT_ME);
  queryClient.setQueryData(meQuery.queryKey, me);
  remember("me", me);
}

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs a signed-in user");
  return me;
}

/** The sites where the user may train and deploy models. */
export function useManagedSites(): Me["sites"] {
  return useMe().sites.filter(({ roles }) =>
    roles.some((role) => role === "model_manager" || role === "admin"),
  );
}

export function useHoldsRole(role: Schemas["Role"], siteId: string | undefined): boolean {
  const roles = useMe().sites.find(({ id }) => id === siteId)?.roles ?? [];
  return roles.includes(role) || roles.includes("admin");
}
