export const code = {
  "There is no version {id}.": "La version {id} n'existe pas.",
  "The files of this version are missing or damaged.":
    "Les fichiers de cette version sont absents ou endommagés.",
  "The project's disk is too full for this.": "Le disque du projet est trop plein pour cela.",
  "Remove files or old versions, or give it a larger disk.":
    "Supprimez des fichiers ou d'anciennes versions, ou agrandissez-le.",
  "A version holds at most {most} files.": "Une version contient au plus {most} fichiers.",
  "Name the folders that are not code in .gitignore.":
    "Indiquez dans .gitignore les dossiers qui ne sont pas du code.",
  "A project has at most {most} versions saved on request. Remove one first.":
    "Un projet a au plus {most} versions enregistrées à la demande. Supprimez-en une d'abord.",
  "Going back stopped at {path}: {cause}. The code from before is saved as a version. Try again.":
    "Le retour s'est arrêté à {path} ({cause}). Le code précédent est enregistré dans une version. Réessayez.",
  "The sandbox was stopped, archived or deleted while its versions were being changed. Try again.":
    "La sandbox a été arrêtée, archivée ou supprimée pendant la modification de ses versions. Réessayez.",
  "The zip cannot be imported: {Finding}.": "Cette archive ne peut pas être importée : {Finding}.",
  "The zip expands past the project's disk.":
    "Une fois décompressé, le zip dépasse le disque du projet.",
};
