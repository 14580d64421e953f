import type { Words } from "./index.ts";

export const settings = {
  env: ["Environment variables", "Variables d'environnement"],
  "env.text": [
    "Values are encrypted, and never shown again. Add a name again to replace its value.",
    "Les valeurs sont chiffrées et ne sont plus jamais affichées. Ajoutez un nom à nouveau pour remplacer sa valeur.",
  ],
  "env.encrypted": ["Encrypted", "Chiffrée"],
  "env.value": ["Value", "Valeur"],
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
} satisfies Words;
