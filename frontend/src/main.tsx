import "./ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client";
import { App } from "./shell/App";
import { keepAppForOffline } from "./shell/offline";
import { applyTheme, savedTheme } from "./shell/theme";

applyTheme(savedTheme());
// With no link, what was kept before stays.
keepAppForOffline().catch(() => undefined);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
