export const archive = {
  "The archive is missing.": "L'archive est introuvable.",
  "The archive cannot be opened.": "L'archive ne peut pas être ouverte.",
  "There is no archive.": "Il n'y a pas d'archive.",
  "The archive cannot be restored: {Finding}.": "L'archive ne peut pas être restaurée : {Finding}.",
  "Cannot restore {name}: the disk is full.":
    "Impossible de restaurer {name} : le disque est plein.",
  "Nothing has been changed.": "Rien n'a été modifié.",
  "Put the archive back from a backup and start again, supply a zip, or take what can be read.":
    "Remettez l'archive depuis une sauvegarde puis redémarrez, fournissez un zip, ou récupérez ce qui est lisible.",
  "Give the project a larger disk, and start again.":
    "Agrandissez le disque du projet, puis redémarrez.",
  "The sandbox's volume is damaged beyond repair.": "Le volume de la sandbox est irréparable.",
  "Put it back from a backup and start again, or supply a zip.":
    "Remettez-le depuis une sauvegarde puis démarrez, ou fournissez un zip.",
  "The zip is larger than the project's disk of {size} MB.":
    "Le zip est plus gros que le disque du projet, qui fait {size} Mo.",
  "Part of the zip could not be read, beginning with: {path}":
    "Une partie du zip était illisible, à commencer par : {path}",
  "These are the files as they were archived on {date}.":
    "Ce sont les fichiers tels qu'ils ont été archivés le {date}.",
  "Later changes are not in them.": "Les modifications ultérieures n'y sont pas.",
  "The paths to keep changed as it was written.":
    "Les chemins à conserver ont changé pendant son écriture.",
  "The sandbox's disk has had errors.": "Le disque de la sandbox a subi des erreurs.",
  "Restart it to have them repaired.": "Redémarrez-la pour les réparer.",
  "The disk that holds the archives is full.": "Le disque qui contient les archives est plein.",
  "The archive could not be stored.": "L'archive n'a pas pu être stockée.",
  "The files stay where they are, and it will be tried again.":
    "Les fichiers restent en place, et un nouvel essai aura lieu.",
  "The sandbox was used while its archive was being written, so that archive was discarded.":
    "La sandbox a servi pendant l'écriture de son archive, qui a donc été abandonnée.",
};
