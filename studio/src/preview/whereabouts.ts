// Where the app in the frame has gone by itself, as the gateway's script tells.

import { useEffect, useState } from "react";

/** The latest path that a frame of this origin has told of, since `visit` last changed. */
export function useWhereabouts(origin: string | undefined, visit: string): string | undefined {
  const [told, setTold] = useState<{ visit: string; path: string }>();
  useEffect(() => {
    const listen = (message: MessageEvent) => {
      const path: unknown = message.data?.sablonPath;
      if (message.origin === origin && typeof path === "string") setTold({ visit, path });
    };
    addEventListener("message", listen);
    return () => removeEventListener("message", listen);
  }, [origin, visit]);
  return told?.visit === visit ? told.path : undefined;
}
