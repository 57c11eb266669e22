export const microscopeRoutes = <></>;
