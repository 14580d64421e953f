import type { Words } from "./index.ts";

export const transfers = {
  more: ["and {{count}} more", "et {{count}} de plus"],
  "download.code": ["Download code", "Télécharger le code (.zip)"],
  "download.code.hint": [
    "The files that a publish would take",
    "Les fichiers qui seraient publiés",
  ],
  "download.holds_one": ["{{count}} file, {{size}}.", "{{count}} fichier, {{size}}."],
  "download.holds_other": ["{{count}} files, {{size}}.", "{{count}} fichiers, {{size}}."],
  "download.leftOut": ["Left out, along with /data", "Laissés de côté, ainsi que /data"],
  "omission.installed": ["An install makes it again", "Recréé à l'installation"],
  "omission.git": ["Git's history", "Historique Git"],
  "omission.ignored": ["In .gitignore", "Dans .gitignore"],
  "omission.secrets": ["May hold secrets", "Peut contenir des secrets"],
  "omission.special": ["A socket or a pipe", "Socket ou tube"],

  duplicate: ["Duplicate", "Dupliquer"],
  "duplicate.hint": [
    "A separate project, to try things in",
    "Un projet à part, pour faire des essais",
  ],
  "duplicate.text": [
    "The copy has the same code, data, versions, settings, variables and services.",
    "La copie reprend le code, les données, les versions, les paramètres, les variables et les services.",
  ],
  "duplicate.name": ["{{name}} copy", "{{name}} copie"],

  import: ["Import", "Importer"],
  "import.title": ["Import a project", "Importer un projet"],
  "import.text": [
    "Its install command and dev server are worked out from its files.",
    "Sa commande d'installation et son serveur de développement sont déduits de ses fichiers.",
  ],
  "import.folder": ["Choose a folder", "Choisir un dossier"],
  "import.zip": ["Choose a zip", "Choisir un zip"],
} satisfies Words;
