export const publish = {
  "There is no code to publish.": "Il n'y a pas de code à publier.",
  "There is no code in the folder {folder}.": "Il n'y a pas de code dans le dossier {folder}.",
  "The code has no file {file}.": "Le code ne contient pas de fichier {file}.",
  "Sablon cannot tell how this app runs.": "Sablon ne sait pas comment lancer cette application.",
  "Add a Dockerfile, or set `start` or `output` in the plan.":
    "Ajoutez un Dockerfile, ou indiquez dans le plan la commande de lancement ou le dossier servi.",
  "For an app in a sub-folder, set `folder`.": "Si elle est dans un sous-dossier, indiquez-le.",
  '`{field}` must be a relative path with no `..`, not "{path}".':
    "« {path} » n'est pas un chemin relatif sans « .. ».",
  '`health` must be a path such as /healthz, not "{path}".':
    "« {path} » n'est pas un chemin tel que /healthz.",
  "{name} looks like a secret, and a variable that begins with {prefix} is sent to every browser.":
    "{name} ressemble à un secret, et une variable qui commence par {prefix} est envoyée à tous les navigateurs.",
  "Use it from a server, under another name.": "Utilisez-la côté serveur, sous un autre nom.",
  "The value of {name} is in {path}, which is sent to every browser.":
    "La valeur de {name} figure dans {path}, qui est envoyé à tous les navigateurs.",
  "Use it from a server.": "Utilisez-la côté serveur.",
  "If it is meant to be public, allow {name} in the plan.":
    "Si elle est faite pour être publique, autorisez {name} dans le plan.",
  "{path} is a database.": "{path} est une base de données.",
  "In the image, it would be set back at each release.":
    "Dans l'image, elle serait réinitialisée à chaque publication.",
  "Keep it in $DATA_DIR and name it in .gitignore.":
    "Placez-la dans $DATA_DIR et ajoutez-la à .gitignore.",
  "If the app only reads it, allow its path in the plan.":
    "Si l'application ne fait que la lire, autorisez son chemin dans le plan.",
  "The {Step} failed with code {code}.": "{Step} a échoué avec le code {code}.",
  "The {Step} ran out of memory.": "{Step} a manqué de mémoire.",
  "The {Step} was not finished after 30 minutes.": "{Step} a duré plus de 30 minutes.",
  "The build log says why.": "Le journal de construction en donne la raison.",
  "A build has as much as the project: raise that.":
    "Une construction en a autant que le projet : augmentez la sienne.",
  "The image has no CMD or ENTRYPOINT.": "L'image n'a ni CMD ni ENTRYPOINT.",
  "Add one, or set `start` in the plan.":
    "Ajoutez-en un, ou indiquez la commande de lancement dans le plan.",
  "The release ends as it starts{code}.": "L'application s'arrête dès son lancement.",
  "The release answers {path} with status {status}.":
    "L'application répond à {path} par le statut {status}.",
  "The release did not answer on port {port} in 2 minutes.":
    "L'application n'a pas répondu sur le port {port} en 2 minutes.",
  "Traffic was not moved to it.": "Le trafic n'a pas été basculé.",
  "Publishing was cancelled.": "La publication a été annulée.",
  "Sablon was restarted while this was being published.":
    "Sablon a redémarré pendant la publication.",
  "Publish again.": "Publiez de nouveau.",
  "The app is being published already.": "Une publication est déjà en cours.",
  "Wait for that, or cancel it.": "Attendez sa fin, ou annulez-la.",
  "The region is at full capacity: every place for published apps or for jobs is taken.":
    "La région est à pleine capacité : toutes les places des applications publiées ou des tâches sont prises.",
  "Try again a little later.": "Réessayez un peu plus tard.",
  '"{text}" is not an image reference, such as node:24: {cause}.':
    "« {text} » n'est pas une référence d'image, telle que ghcr.io/acme/shop:1.",
  "Give both a username and a password.": "Indiquez à la fois un identifiant et un mot de passe.",
  "{image} cannot be pushed: the registry needs other credentials.":
    "Impossible d'envoyer {image} : le registre demande d'autres identifiants.",
  "{image} cannot be pushed: the registry cannot be reached ({cause}).":
    "Impossible d'envoyer {image} : le registre est injoignable ({cause}).",

  "The sandbox has variables that the app lacks: {names}.":
    "La sandbox a des variables qui manquent à l'application : {names}.",
  "Waiting for other builds to finish.": "En attente de la fin d'autres constructions.",
  "The packages are unchanged, so nothing is installed.":
    "Les paquets n'ont pas changé : rien n'est installé.",
  "The packages are the starter's, so nothing is installed.":
    "Les paquets sont ceux du modèle : rien n'est installé.",
  "Keeping the packages for the next build.":
    "Conservation des paquets pour la prochaine construction.",
  "Packing the image.": "Assemblage de l'image.",
  "Starting the release.": "Démarrage de la publication.",
  "It is live at {url}": "En ligne à l'adresse {url}",
  "The app listens on port {port}, and not on {other}.":
    "L'application écoute sur le port {port}, et non {other}.",
  "The value of {name} is in {path}. Whoever gets the image can read it.":
    "La valeur de {name} figure dans {path}. Quiconque obtient l'image peut la lire.",
  "{name} looks like a secret, so it is not given as an ARG. Use RUN {option}.":
    "{name} ressemble à un secret et n'est pas passé en ARG. Utilisez RUN {option}.",
  "Only /data outlives a release, and not the image's VOLUME {path}.":
    "Seul /data survit à une publication, et non le VOLUME {path} de l'image.",

  '"{text}" is not a domain. Write one like shop.example.com, with no scheme, port, path or wildcard.':
    "« {text} » n'est pas un domaine. Écrivez-le comme shop.example.com, sans protocole, port, chemin ni joker.",
  "Names under {kept} are not for apps to choose. Use a domain of your own.":
    "Les noms sous {kept} sont réservés. Utilisez un domaine qui vous appartient.",
  "The operator's certificate does not cover {name}. Ask for one that does.":
    "Le certificat de l'opérateur ne couvre pas {name}. Demandez-en un qui le couvre.",
  "Its certificate is on its way.": "Son certificat est en cours d'émission.",
  "No certificate was issued: {cause}. It is ordered again by {next}.":
    "Aucun certificat n'a été émis : {cause}. Il sera redemandé d'ici {next}.",
  "An app has at most {most} domains. Remove one first.":
    "Une application a au plus {most} domaines. Retirez-en un d'abord.",
};

export const buildSteps = {
  "setup command": "La commande de préparation",
  "install command": "La commande d'installation",
  "build command": "La commande de construction",
  "copy of the code": "La copie du code",
  "copy of the site": "La copie du site",
  Dockerfile: "Le Dockerfile",
};
