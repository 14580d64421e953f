import { lazy, memo, Suspense } from "react";

/** It is a sixth of the Studio's weight, so the page does not wait for it. */
const Markdown = lazy(() => import("./Markdown.tsx"));

export const Prose = memo(({ text }: { text: string }) => (
  <div className="prose">
    <Suspense fallback={text}>
      <Markdown text={text} />
    </Suspense>
  </div>
));
