import type { Words } from "./index.ts";

export const settings = {
  env: ["Environment variables", "Variables d'environnement"],
  "env.text": [
    "Values are encrypted, and never shown again. Add a name again to replace its value.",
    "Les valeurs sont chiffrées et ne sont plus jamais affichées. Ajoutez un nom à nouveau pour remplacer sa valeur.",
  ],
  "env.encrypted": ["Encrypted", "Chiffrée"],
  "env.paste": ["Paste a .env, or type NAME=value", "Collez un .env, ou saisissez NOM=valeur"],
  "env.add": ["Add", "Ajouter"],
  "env.note": [
    "Services restart with each change.",
    "Les services redémarrent à chaque changement.",
  ],

  services: ["Services", "Services"],
  "services.text": [
    "A service is a command, such as the dev server, that Sablon keeps running and logs.",
    "Un service est une commande, comme le serveur de développement, que Sablon maintient en marche et journalise.",
  ],
  "services.none": ["No services yet", "Aucun service pour l'instant"],
  "services.add": ["Add a service", "Ajouter un service"],
  "services.add.text": [
    "It starts now, and again on each new container.",
    "Il démarre maintenant, puis sur chaque nouveau conteneur.",
  ],
  "services.port.hint": [
    "Optional. The command finds it in $PORT.",
    "Facultatif. La commande le reçoit dans $PORT.",
  ],
  "services.remove.text": [
    "The service is stopped and forgotten.",
    "Le service sera arrêté et oublié.",
  ],

  commands: ["New containers", "Nouveaux conteneurs"],
  "commands.text": [
    "Only /workspace and /data outlive a container. These commands put the rest back.",
    "Seuls /workspace et /data survivent à un conteneur. Ces commandes remettent le reste en place.",
  ],
  setup: ["Setup command", "Commande de préparation"],
  "setup.hint": [
    "Runs on each new container, before the services.",
    "S'exécute sur chaque nouveau conteneur, avant les services.",
  ],

  removal: ["Remove the project", "Supprimer le projet"],
  "removal.text": [
    "The project goes, with its settings and every file. This cannot be undone.",
    "Le projet disparaît, avec ses paramètres et tous ses fichiers. Cette action est irréversible.",
  ],

  general: ["General", "Général"],
  pauseAfter: ["Pause when idle for", "Mise en veille après"],
  "pauseAfter.hint": [
    "Such as 30m or 2h. If empty, the platform's delay.",
    "Par exemple 30m ou 2h. Vide : le délai de la plateforme.",
  ],

  size: ["Size", "Taille"],
  "size.text": [
    "The files are kept when it changes.",
    "Les fichiers sont conservés quand elle change.",
  ],
  "size.note": [
    "A new size needs a new container, so processes end.",
    "Une nouvelle taille demande un nouveau conteneur : les processus s'arrêtent.",
  ],
  "size.memory": ["Memory (MB)", "Mémoire (Mo)"],
  "size.disk": ["Disk (MB)", "Disque (Mo)"],
  shortage: ["When memory runs out", "Quand la mémoire manque"],
  "shortage.fail": ["Stop the whole sandbox", "Arrêter toute la sandbox"],
  "shortage.kill_process": ["Lose only the killed process", "Ne perdre que le processus tué"],

  install: ["Install command", "Commande d'installation"],
  "install.hint": [
    "Makes again what an archive left out. If empty, it is worked out from the files.",
    "Refait ce qu'une archive a laissé de côté. Vide : elle est déduite des fichiers.",
  ],

  archive: ["Archive", "Archive"],
  "archive.text": [
    "A sandbox that stays idle is archived, by default to one file on one machine. That is no backup: keep a copy elsewhere.",
    "Une sandbox inactive est archivée, par défaut dans un seul fichier sur une seule machine. Ce n'est pas une sauvegarde : gardez une copie ailleurs.",
  ],
  "archive.none": [
    "This project has not been archived yet.",
    "Ce projet n'a pas encore été archivé.",
  ],
  "archive.latest": [
    "Last archived on {{when}} ({{size}}).",
    "Dernier archivage le {{when}} ({{size}}).",
  ],
  "archive.leftOut": ["Left out, to be installed again", "Laissé de côté, à réinstaller"],
  "archive.lost": ["Could not be read", "Illisible"],
  "archive.download": ["Download everything", "Tout télécharger"],
  "archive.download.hint": ["The code and the data, as a zip", "Le code et les données, en zip"],
  "archive.now": ["Archive now", "Archiver maintenant"],
  "archive.now.hint": [
    "Frees the machine, keeps the files",
    "Libère la machine, garde les fichiers",
  ],
  keep: ["Paths to keep", "Chemins à conserver"],
  "keep.hint": [
    "One a line. An archive holds them even if an install could make them again.",
    "Un par ligne. L'archive les garde même si une installation pourrait les refaire.",
  ],
} satisfies Words;
