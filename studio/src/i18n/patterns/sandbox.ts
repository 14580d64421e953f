export const sandbox = {
  "The sandbox ran out of memory while running `{command}`: its limit is {limit} MB.":
    "La sandbox a manqué de mémoire en exécutant « {command} » : sa limite est de {limit} Mo.",
  "The sandbox ran out of memory: its limit is {limit} MB.":
    "La sandbox a manqué de mémoire : sa limite est de {limit} Mo.",
  "If this happens again, run lighter commands or raise the limit.":
    "Si cela se reproduit, lancez des commandes plus légères ou augmentez la limite.",
  "The sandbox stopped unexpectedly.": "La sandbox s'est arrêtée de façon inattendue.",
  "The sandbox stopped while it was starting.": "La sandbox s'est arrêtée pendant son démarrage.",
  "The sandbox stopped while Sablon was not running, as it does when the machine reboots.":
    "La sandbox s'est arrêtée en l'absence de Sablon, comme lors d'un redémarrage de la machine.",
  "The sandbox was not ready after {time}.": "La sandbox n'était pas prête au bout de {time}.",
  "The sandbox did not answer in time.": "La sandbox n'a pas répondu à temps.",
  "If that goes on, restart it.": "Si cela persiste, redémarrez-la.",
  "The sandbox is not running, so there is nothing to pause.":
    "La sandbox n'est pas en marche : il n'y a rien à mettre en veille.",
  "The sandbox is not running.": "La sandbox n'est pas en marche.",
  "Its files are intact.": "Ses fichiers sont intacts.",
  "Restart it.": "Redémarrez-la.",
  "Start it again.": "Démarrez-la de nouveau.",
  "The region is at full capacity: every place is taken by a running sandbox.":
    "Toutes les places sont prises par des sandbox en cours d'exécution.",
  "Try again a little later, or pause another project.":
    "Réessayez un peu plus tard, ou mettez un autre projet en veille.",
  "The sandbox's volume is missing from the data folder.":
    "Le volume de la sandbox manque dans le dossier de données.",
  "Put it back from a backup and start again, supply a zip, or use Delete to begin with no files.":
    "Remettez-le depuis une sauvegarde puis démarrez, fournissez un zip, ou utilisez Supprimer pour repartir sans fichiers.",
  "The starter does not fit on a disk of {size} MB.":
    "Le modèle ne tient pas sur un disque de {size} Mo.",
  "The project has been removed.": "Le projet a été supprimé.",
  "The sandbox is at its limit of terminals.": "La sandbox a atteint sa limite de terminaux.",
  "The sandbox already runs {most} {Kind}. End one first.":
    "La sandbox a déjà {most} {Kind}. Fermez-en d'abord.",

  "Starting again in {delay}.": "Nouveau démarrage dans {delay}.",
  "Stopped.": "Arrêté.",
  "Timed out.": "Délai dépassé.",
  "Exited with code {code}.": "Terminé avec le code {code}.",
  "The sandbox ran out of memory while it ran.":
    "La sandbox a manqué de mémoire pendant son exécution.",
  "What it left running was killed. A service must stay in the foreground.":
    "Ce qu'il a laissé en marche a été arrêté. Un service doit rester au premier plan.",
  "Some output could not be logged. The disk may be full.":
    "Une partie de la sortie n'a pas pu être journalisée. Le disque est peut-être plein.",
  "Starting: {command}": "Démarrage : {command}",
  "{count} bytes are no longer kept": "{count} octets ne sont plus conservés",

  "The disk of {size} MB is nearly full. Remove files, or make it larger.":
    "Le disque de {size} Mo est presque plein. Supprimez des fichiers, ou agrandissez-le.",
  "The files do not fit on a disk of {size} MB. Raise its size again.":
    "Les fichiers ne tiennent pas sur un disque de {size} Mo. Agrandissez-le de nouveau.",
  "The machine's disk is nearly full. The files are intact. Try again once its operator has made room.":
    "Le disque de la machine est presque plein. Les fichiers sont intacts. Réessayez quand l'opérateur aura fait de la place.",
  "The sandbox was paused because the machine's disk is nearly full. Nothing was lost. Resume it and remove files, or ask the operator for room.":
    "La sandbox a été mise en pause, car le disque de la machine est presque plein. Rien n'est perdu. Reprenez-la et supprimez des fichiers, ou demandez de la place à l'opérateur.",
  "The sandbox was turned off while it was paused, because the machine ran out of memory and swap. Its files are intact, and its services start again with it.":
    "La sandbox a été éteinte pendant sa pause, car la machine n'avait plus de mémoire ni de swap. Ses fichiers sont intacts, et ses services redémarrent avec elle.",
  "The {Job} command failed. Its log says why. Restart to run it again.":
    "La commande {Job} a échoué. Son journal en donne la raison. Redémarrez pour la relancer.",
  "The variable {name} was encrypted with another secret key. Put that key back, or set the variable again.":
    "La variable {name} a été chiffrée avec une autre clé secrète. Remettez cette clé, ou définissez de nouveau la variable.",
};
