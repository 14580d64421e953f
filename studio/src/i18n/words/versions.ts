import type { Words } from "./index.ts";

export const versions = {
  "panel.versions": ["Versions", "Versions"],
  "versions.all": ["All versions", "Toutes les versions"],
  "versions.none": ["No versions yet", "Aucune version pour l'instant"],
  "versions.none.text": [
    "One is saved before and after each turn of the assistant, and whenever you ask.",
    "Une version est enregistrée avant et après chaque tour de l'assistant, et quand vous le demandez.",
  ],
  "versions.save": ["Save a version", "Enregistrer une version"],
  "versions.save.text": [
    "It holds the code only: no databases, uploads, .env or ignored files.",
    "Elle ne contient que le code : ni bases de données, ni fichiers téléversés, ni .env, ni fichiers ignorés.",
  ],
  "versions.label": ["Description", "Description"],
  "versions.unchanged": [
    "Nothing has changed since the current version.",
    "Rien n'a changé depuis la version actuelle.",
  ],
  "version.before_turn": ["Before the assistant's turn", "Avant le tour de l'assistant"],
  "version.after_turn": ["After the assistant's turn", "Après le tour de l'assistant"],
  "version.manual": ["Saved on request", "Enregistrée à la demande"],
  "version.before_restore": ["Before going back", "Avant le retour en arrière"],
  "version.current": ["Current", "Actuelle"],
  "version.files_one": ["{{count}} file", "{{count}} fichier"],
  "version.files_other": ["{{count}} files", "{{count}} fichiers"],
  "version.back": ["Go back to it", "Y revenir"],
  "version.forward": ["Go forward to it", "La rétablir"],
  "version.restored": [
    "The code is at this version. What was there is saved.",
    "Le code est à cette version. L'état précédent est enregistré.",
  ],
  "version.kept": [
    "Left as they are, since no version holds what is there now: {{paths}}",
    "Laissés tels quels, car aucune version ne contient ce qui s'y trouve : {{paths}}",
  ],
  "version.tooLarge": [
    "Too large for a version: {{paths}}",
    "Trop volumineux pour une version : {{paths}}",
  ],
  "version.remove": ["Delete this version", "Supprimer cette version"],
  "version.remove.text": [
    "The code stays as it is. This cannot be undone.",
    "Le code reste tel quel. Cette action est irréversible.",
  ],

  "diff.none": ["No file differs.", "Aucun fichier ne diffère."],
  "diff.added": ["New", "Nouveau"],
  "diff.modified": ["Changed", "Modifié"],
  "diff.removed": ["Deleted", "Supprimé"],
  "diff.binary": ["Binary file", "Fichier binaire"],
  "diff.empty": ["Empty file", "Fichier vide"],
  "diff.truncated": [
    "The rest is too long to show.",
    "La suite est trop longue pour être affichée.",
  ],
  "diff.now.file": ["Now an ordinary file", "Désormais un fichier ordinaire"],
  "diff.now.executable": ["Now executable", "Désormais exécutable"],
  "diff.now.symlink": ["Now a symbolic link", "Désormais un lien symbolique"],
  "diff.unlisted_one": ["One more file differs.", "Un autre fichier diffère."],
  "diff.unlisted_other": ["{{count}} more files differ.", "{{count}} autres fichiers diffèrent."],
} satisfies Words;
