"use client";

import { type ReactNode, useState } from "react";

export default function Page(): ReactNode {
  const [clicks, setClicks] = useState(0);

  return (
    <main>
      <h1>Hello from Next.js</h1>
      <p>This page is app/page.tsx. Edit it, and it updates as you save.</p>
      <button onClick={() => setClicks(clicks + 1)}>Count: {clicks}</button>
    </main>
  );
}
