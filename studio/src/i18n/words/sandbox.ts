import type { Words } from "./index.ts";

export const sandbox = {
  state: ["State", "État"],
  "state.not_started": ["Not started", "Non démarrée"],
  "state.starting": ["Starting", "Démarrage"],
  "state.waking": ["Waking", "Réveil"],
  "state.running": ["Running", "En cours d'exécution"],
  "state.pausing": ["Pausing", "Mise en pause"],
  "state.paused": ["Paused", "En pause"],
  "state.failed": ["Failed", "En échec"],
  "state.off": ["Off", "Éteinte"],

  "operation.restoring": ["Restoring", "Restauration"],
  "operation.setting_up": ["Setting up", "Préparation"],
  "operation.installing": ["Installing", "Installation"],
  "operation.stopping": ["Stopping", "Arrêt"],
  "operation.archiving": ["Archiving", "Archivage"],
  "operation.deleting": ["Deleting", "Suppression"],

  power: ["Power", "Alimentation"],
  "power.start": ["Start", "Démarrer"],
  "power.resume": ["Resume", "Reprendre"],
  "power.start.hint": ["Runs the sandbox", "Met la sandbox en marche"],
  "power.pause": ["Pause", "Mettre en veille"],
  "power.pause.hint": ["Freezes it and stops billing", "La fige et arrête la facturation"],
  "power.restart": ["Restart", "Redémarrer"],
  "power.restart.hint": ["A new container, the same files", "Nouveau conteneur, mêmes fichiers"],
  "power.stop": ["Turn off", "Éteindre"],
  "power.stop.hint": [
    "Ends its processes, keeps its files",
    "Arrête les processus, garde les fichiers",
  ],
  "power.delete": ["Delete", "Supprimer"],
  "power.delete.hint": ["Erases every file, for good", "Efface tous les fichiers, définitivement"],
  "power.delete.title": [
    "Delete the sandbox and every file?",
    "Supprimer la sandbox et tous ses fichiers ?",
  ],
  "power.delete.text": [
    "The code, the data and the archive are erased. The project stays, and opens empty. This cannot be undone.",
    "Le code, les données et l'archive seront effacés. Le projet reste et s'ouvrira vide. Cette action est irréversible.",
  ],

  "reason.out_of_memory": ["Out of memory", "Mémoire insuffisante"],
  "reason.unexpected_stop": ["Unexpected stop", "Arrêt inattendu"],
  "reason.start_timeout": ["The start took too long", "Démarrage trop long"],
  "reason.region_full": ["The region is at full capacity", "La région est à pleine capacité"],
  "reason.quota_exceeded": ["The team is at its quota", "L'équipe a atteint son quota"],
  "reason.restore_failed": ["The archive cannot be restored", "Restauration impossible"],
  "reason.else": ["The sandbox cannot run", "La sandbox ne peut pas démarrer"],

  "idle.paused": ["The sandbox is paused", "La sandbox est en pause"],
  "idle.paused.text": [
    "Its files and processes are kept, and it costs nothing.",
    "Ses fichiers et ses processus sont conservés, et elle ne coûte rien.",
  ],
  "idle.off": ["The sandbox is off", "La sandbox est éteinte"],
  "idle.off.text": [
    "It starts again as soon as you work in it.",
    "Elle redémarre dès que vous y travaillez.",
  ],
  "idle.failed": ["The sandbox is not running", "La sandbox est à l'arrêt"],
  "idle.failed.text": [
    "The banner says why. The logs can still be read.",
    "Le bandeau en donne la raison. Les journaux restent lisibles.",
  ],
  "idle.archived": ["The sandbox is archived", "La sandbox est archivée"],
  "idle.archived.text": [
    "Its files come back as soon as you work in it.",
    "Ses fichiers reviennent dès que vous y travaillez.",
  ],
  archived: ["Archived", "Archivée"],

  "operation.restoring.text": [
    "The files are coming back from the archive.",
    "Les fichiers reviennent de l'archive.",
  ],
  "operation.setting_up.text": [
    "The setup command is running on the new container.",
    "La commande de préparation s'exécute sur le nouveau conteneur.",
  ],
  "operation.installing.text": [
    "What the archive left out is being made again.",
    "Ce que l'archive a laissé de côté est en cours de réinstallation.",
  ],
  "operation.stopping.text": [
    "Its processes are given a moment to end.",
    "Ses processus ont un instant pour se terminer.",
  ],
  "operation.archiving.text": [
    "The files are being written to a zip.",
    "Les fichiers sont en cours d'écriture dans un zip.",
  ],
  "operation.deleting.text": [
    "The files are being erased.",
    "Les fichiers sont en cours d'effacement.",
  ],

  "recovery.supply": ["Supply a zip", "Fournir un zip"],
  "recovery.salvage": ["Take what can be read", "Récupérer ce qui est lisible"],
  "recovery.salvage.text": [
    "The sandbox starts with the files that can still be read. The settings then list the others.",
    "La sandbox démarre avec les fichiers encore lisibles. Les paramètres donnent ensuite la liste des autres.",
  ],
  "recovery.salvage.verb": ["Start with them", "Démarrer ainsi"],

  "warning.disk_nearly_full": ["The disk is nearly full.", "Le disque est presque plein."],
  "warning.setup_failed": ["The setup command failed.", "La commande de préparation a échoué."],
  "warning.install_failed": ["The install command failed.", "La commande d'installation a échoué."],
  "warning.archive_failed": [
    "The archive could not be written. The files stay where they are.",
    "L'archive n'a pas pu être écrite. Les fichiers restent en place.",
  ],
  "warning.files_lost": [
    "Some files could not be read. The settings list them.",
    "Certains fichiers étaient illisibles. Les paramètres en donnent la liste.",
  ],
  "warning.turned_off_for_memory": [
    "It was turned off because the machine was short of memory.",
    "Elle a été éteinte, car la machine manquait de mémoire.",
  ],
  "warning.paused_for_disk": [
    "It was paused because the machine's disk is nearly full.",
    "Elle a été mise en pause, car le disque de la machine est presque plein.",
  ],
} satisfies Words;
