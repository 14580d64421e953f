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
} satisfies Words;
