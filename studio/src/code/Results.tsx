// A search through the text of the files.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CaseSensitive, Regex } from "lucide-react";
import { Fragment, useState } from "react";
import { api, data } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { useSettled } from "../lib/time.ts";
import { useProject } from "../project/context.ts";
import { IconButton } from "../ui/Button.tsx";
import { useDesk } from "./desk.ts";

export function Results({ typed }: { typed: string }) {
  const { id } = useProject();
  const desk = useDesk();
  const [regex, setRegex] = useState(false);
  const [exact, setExact] = useState(false);
  const query = { query: useSettled(typed, 180, ""), regex, case_sensitive: exact };
  // A search is activity, so it is made once, when it is typed, and never again by itself.
  const { data: matches, error } = useQuery({
    queryKey: ["search", id, query],
    queryFn: ({ signal }) =>
      data(
        api.GET("/api/v1/projects/{project}/search", {
          params: { path: { project: id }, query },
          signal,
        }),
      ),
    enabled: query.query !== "",
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  const count = matches?.items.length ?? 0;
  return (
    <div className="scroll results">
      <div className="row">
        <output className="muted grow">
          {matches && t(matches.truncated ? "search.first" : "search.found", { count })}
        </output>
        <IconButton
          icon={CaseSensitive}
          label={t("search.case")}
          aria-pressed={exact}
          onClick={() => setExact(!exact)}
        />
        <IconButton
          icon={Regex}
          label={t("search.regex")}
          aria-pressed={regex}
          onClick={() => setRegex(!regex)}
        />
      </div>
      {error && <p className="muted aside">{explain(error)}</p>}
      {matches?.items.map(({ path, line, text }, index, all) => (
        <Fragment key={`${line} ${path}`}>
          {path !== all[index - 1]?.path && (
            <h2 className="clip" title={path}>
              {path}
            </h2>
          )}
          <button type="button" className="row mono" onClick={() => desk.open(path, line)}>
            <span className="muted">{line}</span>
            <Excerpt text={text.trim()} wanted={regex ? "" : query.query} />
          </button>
        </Fragment>
      ))}
    </div>
  );
}

/** Begins shortly before the match, which the narrow column would otherwise cut off. */
function Excerpt({ text, wanted }: { text: string; wanted: string }) {
  const from = wanted ? text.toLowerCase().indexOf(wanted.toLowerCase()) : -1;
  if (from < 0) return <span className="clip">{text}</span>;
  const to = from + wanted.length;
  return (
    <span className="clip">
      {from > 10 ? `…${text.slice(from - 8, from)}` : text.slice(0, from)}
      <mark>{text.slice(from, to)}</mark>
      {text.slice(to)}
    </span>
  );
}
