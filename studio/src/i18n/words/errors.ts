import type { Words } from "./index.ts";

export const errors = {
  "error.network": ["The server cannot be reached.", "Le serveur est injoignable."],
  "error.invalid_request": ["A value is not valid.", "Une valeur n'est pas valide."],
  "error.path_outside_workspace": [
    "That path leads outside the workspace.",
    "Ce chemin sort de l'espace de travail.",
  ],
  "error.confirmation_required": [
    "Confirm with the project's exact name.",
    "Confirmez avec le nom exact du projet.",
  ],
  "error.unauthorized": ["You are not signed in.", "Votre session est terminée."],
  "error.forbidden": ["That is not permitted.", "Cette action n'est pas autorisée."],
  "error.not_found": ["That no longer exists.", "Cet élément n'existe plus."],
  "error.method_not_allowed": [
    "The server does not take that request.",
    "Le serveur n'accepte pas cette requête.",
  ],
  "error.already_exists": ["That name is taken.", "Ce nom est déjà pris."],
  "error.conflict": [
    "That cannot be done in the present state.",
    "C'est impossible dans l'état actuel.",
  ],
  "error.precondition_failed": ["The file has changed.", "Le fichier a changé."],
  "error.interrupted": [
    "The sandbox stopped before this could finish.",
    "La sandbox s'est arrêtée avant la fin.",
  ],
  "error.too_large": ["That is too large.", "C'est trop volumineux."],
  "error.rate_limited": [
    "Too many attempts. Try again in a minute.",
    "Trop de tentatives. Réessayez dans une minute.",
  ],
  "error.quota_exceeded": ["The team is at its quota.", "L'équipe a atteint son quota."],
  "error.provider_failed": [
    "The identity provider failed. The server's log has the cause.",
    "Le fournisseur d'identité a échoué. Le journal du serveur en donne la cause.",
  ],
  "error.disk_full": ["The disk is full.", "Le disque est plein."],
  "error.exhausted": [
    "The sandbox is at one of its limits.",
    "La sandbox a atteint l'une de ses limites.",
  ],
  "error.unresponsive": [
    "The sandbox did not answer in time.",
    "La sandbox n'a pas répondu à temps.",
  ],
  "error.nothing_listening": ["Nothing listens on that port.", "Rien n'écoute sur ce port."],
  "error.asleep": ["The sandbox is not running.", "La sandbox ne tourne pas."],
  "error.unsafe_to_publish": [
    "Publishing would give away a secret or a database.",
    "La publication exposerait un secret ou une base de données.",
  ],
  "error.build_failed": [
    "The build failed. Its log says why.",
    "La construction a échoué. Son journal en donne la raison.",
  ],
  "error.release_failed": [
    "The release did not answer. Its log says why.",
    "La publication n'a pas répondu. Son journal en donne la raison.",
  ],
  "error.push_failed": ["The image could not be pushed.", "L'image n'a pas pu être envoyée."],
  "error.image_unavailable": [
    "The sandbox's image is not available.",
    "L'image de la sandbox est indisponible.",
  ],
  "error.out_of_memory": [
    "Restart. If it recurs, run lighter commands or raise the limit.",
    "Redémarrez. Si cela se reproduit, lancez des commandes plus légères ou augmentez la limite.",
  ],
  "error.unexpected_stop": [
    "The files are intact. Restart.",
    "Les fichiers sont intacts. Redémarrez.",
  ],
  "error.start_timeout": [
    "The sandbox was not ready in time. Start it again.",
    "La sandbox n'a pas été prête à temps. Démarrez-la de nouveau.",
  ],
  "error.region_full": ["Try again a little later.", "Réessayez un peu plus tard."],
  "error.restore_failed": [
    "The archive is missing or damaged. It has been left untouched.",
    "L'archive est absente ou endommagée. Elle n'a pas été modifiée.",
  ],
  "error.machine_unavailable": [
    "The machine could not do this. Its log has the cause.",
    "La machine n'a pas pu le faire. Son journal en donne la cause.",
  ],
  "error.internal": [
    "Something went wrong. The server's log has the cause.",
    "Une erreur est survenue. Le journal du serveur en donne la cause.",
  ],
} satisfies Words;
