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
  "import.repository": ["Or a Git repository's address", "Ou l'adresse d'un dépôt Git"],

  git: ["Git repository", "Dépôt Git"],
  "git.hint": ["Commit, push and pull", "Valider, envoyer et récupérer"],
  "git.onlyHere": [
    "The code exists only on this machine",
    "Le code n'existe que sur cette machine",
  ],
  "git.safe": ["All of the code is in the repository", "Tout le code est dans le dépôt"],
  "git.unsafe": ["Some work exists nowhere else", "Une partie du travail n'existe qu'ici"],
  "git.connect": ["Connect a Git repository", "Connecter un dépôt Git"],
  "git.connect.text": [
    "A sandbox and its archive are on one machine. Push the code to keep it elsewhere too, over HTTPS with a token, or over SSH with a key that Sablon makes.",
    "Une sandbox et son archive tiennent sur une seule machine. Envoyez le code pour le garder aussi ailleurs, en HTTPS avec un jeton, ou en SSH avec une clé créée par Sablon.",
  ],
  "git.connect.verb": ["Connect", "Connecter"],
  "git.address": ["Address", "Adresse"],
  "git.token": ["Token", "Jeton"],
  "git.token.hint": [
    "Needed to push, or for a private repository. The project's code can never read it.",
    "Nécessaire pour envoyer, ou pour un dépôt privé. Le code du projet ne peut jamais le lire.",
  ],
  "git.key": ["The project's key", "Clé du projet"],
  "git.key.text": [
    "Add this key to the repository, as a deploy key that may write.",
    "Ajoutez cette clé au dépôt, comme clé de déploiement avec droit d'écriture.",
  ],
  "git.change": ["Change", "Modifier"],
  "git.disconnect": ["Disconnect", "Déconnecter"],
  "git.branch": ["Branch", "Branche"],
  "git.branch.new": ["New branch", "Nouvelle branche"],
  "git.message": ["Commit message", "Message du commit"],
  "git.commit": ["Commit", "Valider"],
  "git.pull": ["Pull", "Récupérer"],
  "git.push": ["Push", "Envoyer"],
} satisfies Words;
