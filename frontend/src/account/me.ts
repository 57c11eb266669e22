import { queryOptions } from "@tanstack/react-query";
import { createContext, use } from "react";
import { answer, api, ApiError, queryClient, type Schemas } from "../api/client";

export type Me = Schemas["Me"];

/** Gives null when nobody is signed in. */
export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () =>
    answer(api.GET("/api/v1/auth/me/")).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 401) return null;
      throw error;
    }),
});

/** Also forgets all that the previous user of this browser was shown. */
export function switchUser(me: Me | null): void {
  // An answer that is still on its way is about the previous login.
  void queryClient.cancelQueries({ queryKey: meQuery.queryKey });
  queryClient.removeQueries({ predicate: (query) => query.queryKey[0] !== "me" });
  queryClient.setQueryData(meQuery.queryKey, me);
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
