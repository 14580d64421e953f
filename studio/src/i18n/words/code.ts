import type { Words } from "./index.ts";

export const code = {
  files: ["Files", "Fichiers"],
  path: ["Path", "Chemin"],
  unsaved: ["Not saved", "Non enregistré"],
  "code.none": ["No file is open", "Aucun fichier ouvert"],
  "code.none.text": [
    "Choose one in the tree, or drop files here to upload them.",
    "Choisissez-en un dans l'arborescence, ou déposez des fichiers ici pour les importer.",
  ],
  "tree.empty": ["The workspace is empty.", "L'espace de travail est vide."],
  "tree.actions": ["Actions for {{name}}", "Actions pour {{name}}"],

  "file.binary": ["This file is not UTF-8 text", "Ce fichier n'est pas du texte UTF-8"],
  "file.large": [
    "This file is too large to open here",
    "Ce fichier est trop gros pour être ouvert ici",
  ],
  "file.missing": ["This file no longer exists", "Ce fichier n'existe plus"],
  "file.create": ["New file", "Nouveau fichier"],
  "file.create.text": [
    "The folders in its path are made too.",
    "Les dossiers de son chemin sont créés avec lui.",
  ],
  "file.create.verb": ["Create", "Créer"],
  "file.rename": ["Rename {{name}}", "Renommer {{name}}"],
  "file.rename.text": [
    "Change the folders in its path to move it.",
    "Changez les dossiers du chemin pour le déplacer.",
  ],
  "file.rename.verb": ["Rename", "Renommer"],
  "file.remove": ["Delete {{name}}?", "Supprimer {{name}} ?"],
  "file.remove.text": [
    "It is erased, with all that it holds. This cannot be undone.",
    "Tout son contenu sera effacé. Cette action est irréversible.",
  ],
  "file.remove.verb": ["Delete", "Supprimer"],
  "file.discard": ["Close {{name}} without saving?", "Fermer {{name}} sans enregistrer ?"],
  "file.discard.text": ["Your changes to it are lost.", "Vos modifications seront perdues."],
  "file.discard.verb": ["Close without saving", "Fermer sans enregistrer"],

  "conflict.changed": [
    "This file has changed in the sandbox",
    "Ce fichier a changé dans la sandbox",
  ],
  "conflict.removed": [
    "This file has been removed from the sandbox",
    "Ce fichier a été supprimé de la sandbox",
  ],
  "conflict.text": [
    "Your changes are not saved. Choose which to keep.",
    "Vos modifications ne sont pas enregistrées. Choisissez quoi garder.",
  ],
  "conflict.discard": ["Discard my changes", "Abandonner mes modifications"],
  "conflict.overwrite": ["Save my version", "Enregistrer ma version"],

  search: ["Search", "Rechercher"],
  "search.case": ["Match case", "Respecter la casse"],
  "search.regex": ["Regular expression", "Expression régulière"],
  "search.found_one": ["{{count}} result", "{{count}} résultat"],
  "search.found_other": ["{{count}} results", "{{count}} résultats"],
  "search.first": ["The first {{count}}", "Les {{count}} premiers"],

  upload: ["Upload files", "Importer des fichiers"],
  "upload.drop": ["Drop to upload into {{folder}}", "Déposez pour importer dans {{folder}}"],
  "upload.left_one": ["{{count}} file to go", "{{count}} fichier restant"],
  "upload.left_other": ["{{count}} files to go", "{{count}} fichiers restants"],
  "upload.done_one": ["{{count}} file uploaded", "{{count}} fichier importé"],
  "upload.done_other": ["{{count}} files uploaded", "{{count}} fichiers importés"],
  "upload.clash_one": ["Replace this file?", "Remplacer ce fichier ?"],
  "upload.clash_other": ["Replace these {{count}} files?", "Remplacer ces {{count}} fichiers ?"],
  "upload.clash.text": [
    "The workspace already has something by that name.",
    "Ce nom existe déjà dans l'espace de travail.",
  ],
  "upload.replace": ["Replace", "Remplacer"],
} satisfies Words;
