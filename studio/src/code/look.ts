// The editor's colours and words, which follow the Studio's.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import type { Language } from "../i18n/index.ts";

export const highlighting = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.modifier, tags.meta], color: "var(--violet)" },
    { tag: [tags.string, tags.regexp, tags.inserted], color: "var(--green)" },
    { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], color: "var(--accent)" },
    {
      tag: [tags.function(tags.variableName), tags.function(tags.propertyName)],
      color: "var(--blue)",
    },
    { tag: [tags.typeName, tags.className, tags.namespace], color: "var(--amber)" },
    { tag: [tags.propertyName, tags.attributeName, tags.link], color: "var(--cyan)" },
    { tag: [tags.tagName, tags.deleted, tags.invalid], color: "var(--red)" },
    { tag: [tags.comment, tags.punctuation, tags.operator], color: "var(--muted)" },
    { tag: [tags.heading, tags.strong], fontWeight: "650" },
    { tag: tags.emphasis, fontStyle: "italic" },
  ]),
);

const FRENCH = {
  "Control character": "Caractère de contrôle",
  "Selection deleted": "Sélection supprimée",
  "Folded lines": "Lignes repliées",
  "Unfolded lines": "Lignes dépliées",
  "Fold line": "Replier la ligne",
  "Unfold line": "Déplier la ligne",
  "folded code": "code replié",
  unfold: "déplier",
  to: "à",
  "Go to line": "Aller à la ligne",
  go: "OK",
  Find: "Rechercher",
  Replace: "Remplacer",
  next: "suivant",
  previous: "précédent",
  all: "tout",
  "match case": "casse",
  regexp: "expression régulière",
  "by word": "mot entier",
  replace: "remplacer",
  "replace all": "tout remplacer",
  close: "fermer",
  "current match": "résultat actuel",
  "on line": "à la ligne",
  "replaced $ matches": "$ résultats remplacés",
  "replaced match on line $": "résultat remplacé à la ligne $",
  Completions: "Suggestions",
};

export const phrases = (language: Language) =>
  EditorState.phrases.of(language === "fr" ? FRENCH : {});
