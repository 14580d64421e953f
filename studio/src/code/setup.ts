// How the editor behaves.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  foldKeymap,
  indentOnInput,
  indentUnit,
  LanguageDescription,
} from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { highlighting } from "./look.ts";
import { nameOf } from "./paths.ts";

export function behaviour(text: string): Extension {
  return [
    // By default a stray `\r` would be taken for a line's end, and saved as `\n`.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
    EditorState.allowMultipleSelections.of(true),
    indentUnit.of(/^(\t| {4}| {2})/m.exec(text)?.[1] ?? "  "),
    lineNumbers(),
    history(),
    drawSelection(),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    autocompletion({ icons: false }),
    search({ top: true }),
    highlighting,
    highlightSpecialChars(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSelectionMatches(),
    keymap.of(
      [
        closeBracketsKeymap,
        defaultKeymap,
        searchKeymap,
        historyKeymap,
        foldKeymap,
        indentWithTab,
      ].flat(),
    ),
  ];
}

/** Each grammar is fetched when a file first needs it. */
export async function grammarFor(path: string): Promise<Extension> {
  return (await LanguageDescription.matchFilename(languages, nameOf(path))?.load()) ?? [];
}

/** Only what differs, so that the cursor and the scroll stay where they are. */
export function difference(old: string, text: string) {
  const shortest = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < shortest && old[from] === text[from]) from++;
  while (tail < shortest - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}
