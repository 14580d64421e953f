import "./ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { comeBack } from "./account/trip.ts";
import { cache } from "./api/cache.ts";
import { App } from "./shell/App.tsx";

comeBack();
createRoot(document.getElementById("app") ?? document.body).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
