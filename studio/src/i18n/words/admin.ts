import type { Words } from "./index.ts";

export const admin = {
  admin: ["Administration", "Administration"],
  "admin.text": ["The whole server, with every team.", "Tout le serveur, avec toutes ses équipes."],
  "admin.closed": [
    "This page is for the server's operators",
    "Cette page est réservée aux opérateurs du serveur",
  ],

  capacity: ["Capacity", "Capacité"],
  "capacity.text": [
    "What is taken now. This is Sablon {{version}}.",
    "Ce qui est occupé en ce moment. Sablon est en version {{version}}.",
  ],
  "capacity.running_projects": ["Projects running", "Projets en marche"],
  "capacity.running_apps": ["Published apps awake", "Applications éveillées"],
  "capacity.running_jobs": ["Builds and other jobs", "Constructions et autres tâches"],
  "capacity.memory": ["Memory", "Mémoire"],
  "capacity.disk": ["Disk", "Disque"],

  image: ["Image", "Image"],
  "image.text": [
    "Sandboxes start from it. One that runs or is paused keeps its own until it restarts.",
    "Les sandboxes démarrent à partir d'elle. En marche ou en pause, elles gardent la leur jusqu'au redémarrage.",
  ],
  "image.default": ["The default image", "L'image par défaut"],
  "image.layout": ["An image that was uploaded", "Une image téléversée"],
  "image.other": ["Another image, from a registry", "Une autre image, depuis un registre"],
  "image.pull": ["Pull and use it", "La récupérer et l'utiliser"],
  "image.reset": ["Use the default", "Rétablir par défaut"],

  sandboxes: ["Sandboxes", "Sandboxes"],
  "sandboxes.text": [
    "The projects of every team. Opening one starts it.",
    "Les projets de toutes les équipes. En ouvrir un le démarre.",
  ],
  "sandboxes.all": ["All", "Tous"],
  "sandboxes.pause": ["Pause {{name}}", "Mettre {{name}} en veille"],
  "sandboxes.stop": ["Turn off {{name}}", "Éteindre {{name}}"],
  "sandboxes.stop.text": [
    "Its processes end, even if someone is working there. Its files are kept.",
    "Ses processus s'arrêtent, même si quelqu'un y travaille. Ses fichiers sont conservés.",
  ],

  "users.invitedBy": ["Invited by {{name}}", "Invité par {{name}}"],
  "teams.text": ["What each uses, and its quota.", "Ce que chacune utilise, et son quota."],
  "teams.new": ["New team", "Nouvelle équipe"],
  "teams.new.text": [
    "It has no members until you invite one, from Members in its menu.",
    "Elle n'a aucun membre tant que vous n'en invitez pas, par Membres dans son menu.",
  ],
  "teams.edit": ["Name and quota", "Nom et quota"],
  "teams.edit.text": [
    "A lower quota stops nothing that runs, unless the month's hours are spent.",
    "Un quota plus bas n'arrête rien, sauf si les heures du mois sont épuisées.",
  ],
  "teams.remove.text": [
    "It must have no projects and no templates. Its members keep their accounts.",
    "Elle ne doit avoir ni projet ni modèle. Ses membres gardent leur compte.",
  ],

  users: ["Users", "Utilisateurs"],
  "users.text": [
    "Everyone who has an account, and how they sign in.",
    "Toutes les personnes qui ont un compte, et leur moyen de connexion.",
  ],
  "user.promote": ["Make an operator", "Nommer opérateur"],
  "user.promote.text": [
    "They will manage the server and its users, and may act in any team.",
    "Cette personne gérera le serveur et ses utilisateurs, et pourra agir dans toutes les équipes.",
  ],
  "user.demote": ["End the operator's role", "Retirer le rôle d'opérateur"],
  "user.demote.text": [
    "They keep the roles that their teams give them.",
    "Cette personne garde les rôles que ses équipes lui donnent.",
  ],
  "user.reset": ["Reset access", "Réinitialiser l'accès"],
  "user.reset.text": [
    "Their password, single sign-on, sessions and tokens are taken away. You get a link that signs them in.",
    "Son mot de passe, son authentification unique, ses sessions et ses jetons sont retirés. Vous obtenez un lien qui la connecte.",
  ],
  "user.link": ["Sign-in link", "Lien de connexion"],
  "user.link.text": [
    "Copy it now, and pass it on. It works once, within a day. They then choose a password under Account.",
    "Copiez-le maintenant et transmettez-le. Il sert une fois, dans les 24 heures. Le mot de passe se choisit ensuite dans Compte.",
  ],
  "user.remove": ["Delete the account", "Supprimer le compte"],
  "user.remove.text": [
    "Their tokens go with it. Their teams keep their projects.",
    "Ses jetons disparaissent avec lui. Les équipes gardent leurs projets.",
  ],
} satisfies Words;
