export const annotationRoutes = <></>;
