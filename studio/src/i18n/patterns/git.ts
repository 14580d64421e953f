export const git = {
  "That is not a repository's address. Use https://host/path or git@host:path.":
    "Ce n'est pas l'adresse d'un dépôt. Utilisez https://hôte/chemin ou git@hôte:chemin.",
  "A token and its username are each one line of up to 4,096 bytes.":
    "Un jeton et son nom d'utilisateur tiennent chacun sur une ligne de 4 096 octets au plus.",
  "Over SSH, the repository must first be given the project's key. Use its HTTPS address, or make an empty project, connect it, add its key, and pull.":
    "En SSH, le dépôt doit d'abord recevoir la clé du projet. Utilisez son adresse HTTPS, ou créez un projet vide, connectez-le, ajoutez sa clé, puis récupérez.",
  "The repository does not exist, or needs a token.": "Le dépôt n'existe pas, ou demande un jeton.",
  "The server refused the token. It may have expired, or lack the right to this repository.":
    "Le serveur a refusé le jeton. Il a peut-être expiré, ou n'a pas accès à ce dépôt.",
  "The server refused the project's key. Add it to the repository, as a deploy key that may write.":
    "Le serveur a refusé la clé du projet. Ajoutez-la au dépôt, comme clé de déploiement avec droit d'écriture.",
  "The server's SSH key is not the one that it had before. If you know why, connect the repository again.":
    "La clé SSH du serveur a changé. Si vous savez pourquoi, reconnectez le dépôt.",
  "The repository's credentials were encrypted with another secret key. Connect it again.":
    "Les identifiants du dépôt ont été chiffrés avec une autre clé secrète. Reconnectez-le.",
  "The repository could not be reached: {words}": "Le dépôt est injoignable : {words}",
  "The remote refused the push: {words}": "Le dépôt a refusé l'envoi : {words}",
  "Git failed: {words}": "Git a échoué : {words}",
  "The project's image has no Git. Install it in the setup command.":
    "L'image du projet n'a pas Git. Installez-le dans la commande de préparation.",
  "No repository is connected.": "Aucun dépôt n'est connecté.",
  "A commit needs a message.": "Un commit demande un message.",
  "There is nothing to commit.": "Il n'y a rien à valider.",
  "There is nothing to push. Commit first.": "Il n'y a rien à envoyer. Validez d'abord.",
  "The repository is on no branch. Switch to one first.":
    "Le dépôt n'est sur aucune branche. Choisissez-en une d'abord.",
  '"{name}" is not a valid name for a branch.': "« {name} » n'est pas un nom de branche valide.",
  "The remote's {branch} has commits that are not here, so nothing was pushed. Pull, then push again.":
    "La branche {branch} du dépôt a des commits absents d'ici : rien n'a été envoyé. Récupérez-les, puis envoyez de nouveau.",
  "Both sides have new commits. Commit your changes, then pull.":
    "Il y a de nouveaux commits des deux côtés. Validez vos modifications, puis récupérez.",
  "The remote has files that would replace untracked ones here: {paths}. Move those, then pull.":
    "Des fichiers du dépôt remplaceraient des fichiers non suivis : {paths}. Déplacez ceux-ci, puis récupérez.",
  "Both sides have changed the same lines of: {paths}. Nothing has been changed. Run `git merge origin/{branch}` in a terminal, settle the conflicts, then commit and push.":
    "Les mêmes lignes ont changé des deux côtés dans : {paths}. Rien n'a été modifié. Lancez « git merge origin/{branch} » dans un terminal, réglez les conflits, puis validez et envoyez.",
  "These files have conflicts: {paths}. Settle them, and mark each with `git add`.":
    "Ces fichiers sont en conflit : {paths}. Réglez-les, et marquez chacun avec « git add ».",
  "The remote tracks files that are private here, so the next commit would take yours: {paths}. Move those, or remove them from the remote, then try again.":
    "Le dépôt suit des fichiers qui sont privés ici, et le prochain commit prendrait les vôtres : {paths}. Déplacez-les, ou retirez-les du dépôt, puis réessayez.",
  "These folders are Git repositories of their own, and cannot be committed: {paths}. Remove the .git in each, or name the folder in .gitignore.":
    "Ces dossiers sont eux-mêmes des dépôts Git, et ne peuvent pas être validés : {paths}. Supprimez le .git de chacun, ou nommez le dossier dans .gitignore.",
  "A merge is under way. Finish it with a commit first.":
    "Une fusion est en cours. Terminez-la d'abord par un commit.",
  "{path} has a name that is not UTF-8. Rename it.":
    "Le nom de {path} n'est pas en UTF-8. Renommez-le.",
};
