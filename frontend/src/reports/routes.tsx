export const reportRoutes = <></>;
