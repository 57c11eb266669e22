export const reviewRoutes = <></>;
