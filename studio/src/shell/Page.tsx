// A page outside the projects, to be read from the top down.

import type { ComponentType, ReactNode } from "react";
import { useSearchParams } from "wouter";
import { Sections } from "../ui/Section.tsx";
import { Tab } from "../ui/Tab.tsx";
import { Header } from "./Header.tsx";
import { useTitle } from "./title.ts";

interface Props {
  title: string;
  text: string;
  children: ReactNode;
}

export function Page({ title, text, children }: Props) {
  useTitle(title);
  return (
    <>
      <Header />
      <main className="column">
        <div className="sheet column panel page">
          <Sections>
            <header>
              <h1 className="page-title">{title}</h1>
              <p className="muted">{text}</p>
            </header>
            {children}
          </Sections>
        </div>
      </main>
    </>
  );
}

export type View = [key: string, name: string, content: ComponentType];

/** Tabs, of which the address names the one that is shown. */
export function Views({ views }: { views: View[] }) {
  const [query, setQuery] = useSearchParams();
  const [current, , Content] = views.find(([key]) => key === query.get("view")) ?? views[0] ?? [];
  return (
    <>
      <div className="strip views">
        {views.map(([view, name]) => (
          <Tab
            key={view}
            name={name}
            isCurrent={view === current}
            onSelect={() => setQuery({ view })}
          />
        ))}
      </div>
      {Content && <Content />}
    </>
  );
}
