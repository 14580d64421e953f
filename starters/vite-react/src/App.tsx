import { type ReactNode, useState } from "react";

export default function App(): ReactNode {
  const [count, setCount] = useState(0);

  return (
    <main>
      <h1>Hello from Vite</h1>
      <p>Save a change to src/App.tsx and it appears here.</p>
      <button onClick={() => setCount(count + 1)}>Count: {count}</button>
    </main>
  );
}
