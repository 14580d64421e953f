export const roles = {
  viewer: "Lecteur",
  editor: "Éditeur",
  owner: "Propriétaire",
  operator: "Opérateur",
};

export const accounts = {
  "The email address or the password is wrong.":
    "L'adresse e-mail ou le mot de passe est incorrect.",
  "Too many attempts. Try again in {seconds} seconds.":
    "Trop de tentatives. Réessayez dans {seconds} s.",
  '"{text}" is not an email address.': "« {text} » n'est pas une adresse e-mail.",
  "A name is one line of up to 128 bytes, and is not empty.":
    "Un nom tient sur une ligne d'au plus 128 octets, et n'est pas vide.",
  "A password has from 10 to 256 characters.": "Un mot de passe compte de 10 à 256 caractères.",
  "The current password is wrong.": "Le mot de passe actuel est incorrect.",
  "An account has this address or identity already. Sign in to it.":
    "Un compte a déjà cette adresse ou cette identité. Connectez-vous-y.",
  "The admin token stands for this user, who stays as is.":
    "Le jeton d'administration représente cet utilisateur, qui reste tel quel.",

  "This invitation has expired, was withdrawn or has been used already.":
    "Cette invitation a expiré, a été retirée ou a déjà servi.",
  "This invitation is for {email}.": "Cette invitation est destinée à {email}.",
  "{email} is in the team already.": "{email} fait déjà partie de l'équipe.",
  "This takes the role {Role}, and yours is {Own}.":
    "Il faut pour cela le rôle {Role}, et vous avez le rôle {Own}.",
  "Such a token cannot have the role {Role}.": "Un tel jeton ne peut pas avoir le rôle {Role}.",
  "A team keeps at least one owner. Make another one first.":
    "Une équipe garde au moins un propriétaire. Nommez-en un autre d'abord.",
  'There is already a team named "{name}".': "Une équipe nommée « {name} » existe déjà.",
  "Remove the team's projects and templates first.":
    "Supprimez d'abord les projets et les modèles de l'équipe.",
  "The admin token acts in this team, which stays.":
    "Le jeton d'administration agit dans cette équipe, qui ne peut pas être supprimée.",

  "The team has used this month's hours. Ask the server's operator for more.":
    "L'équipe a épuisé ses heures du mois. Demandez-en davantage à l'opérateur du serveur.",
  "The team has used this month's tokens. Ask the server's operator for more.":
    "L'équipe a épuisé ses jetons du mois. Demandez-en davantage à l'opérateur du serveur.",
  "The team's sandboxes may have {allowed} MB of memory at most.":
    "Les sandboxes de l'équipe ont au plus {allowed} Mo de mémoire.",
  "The team is at its quota of running sandboxes, which is {allowed}. Pause another one, or try again a little later.":
    "Le quota de sandboxes en marche de l'équipe est de {allowed}. Mettez-en une autre en veille, ou réessayez un peu plus tard.",
  "The team's disks would come to {wanted} MB, and its quota is {allowed} MB. Choose a smaller disk, or remove a project, a snapshot or an app.":
    "Les disques de l'équipe atteindraient {wanted} Mo, pour un quota de {allowed} Mo. Choisissez un disque plus petit, ou supprimez un projet, un instantané ou une application.",

  "A team has at most {most} webhooks. Remove one first.":
    "Une équipe a au plus {most} webhooks. Retirez-en un d'abord.",
  "Choose at least one kind of event.": "Choisissez au moins un type d'événement.",
  "A webhook's address begins with https:// or http://, has no password, and is at most 2,048 bytes long.":
    "L'adresse d'un webhook commence par https:// ou http://, n'a pas de mot de passe et fait au plus 2 048 octets.",
  "{host} has no public address. Only an operator may use a private one.":
    "{host} n'a pas d'adresse publique. Seul un opérateur peut en utiliser une privée.",
  "It answered {status}.": "Il a répondu {status}.",
  "It could not be reached: {cause}.": "Il est injoignable : {cause}.",
};
