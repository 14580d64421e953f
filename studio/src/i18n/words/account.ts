import type { Words } from "./index.ts";

export const account = {
  signOut: ["Sign out", "Se déconnecter"],
  signIn: ["Sign in to Sablon", "Connexion à Sablon"],
  "signIn.verb": ["Sign in", "Se connecter"],
  "signIn.spent": ["This link has expired, or has been used.", "Ce lien a expiré ou a déjà servi."],
  "signIn.text": [
    "If you run this server, this command prints a link that signs you in. Otherwise, an account begins with an invitation.",
    "Si vous gérez ce serveur, cette commande affiche un lien de connexion. Sinon, un compte se crée sur invitation.",
  ],
  or: ["or", "ou"],
  email: ["Email", "Adresse e-mail"],
  "email.fixed": [
    "The address at which you were invited.",
    "L'adresse à laquelle l'invitation a été faite.",
  ],
  yourName: ["Your name", "Votre nom"],

  password: ["Password", "Mot de passe"],
  "password.hint": ["At least 10 characters.", "Au moins 10 caractères."],
  "password.text": [
    "Changing it signs you out of other browsers.",
    "Le changer vous déconnecte des autres navigateurs.",
  ],
  "password.none": ["You have none yet.", "Vous n'en avez pas encore."],
  "password.needsEmail": [
    "To sign in with it, give an email address too.",
    "Pour vous en servir, indiquez aussi une adresse e-mail.",
  ],
  "password.current": ["Current password", "Mot de passe actuel"],
  "password.new": ["New password", "Nouveau mot de passe"],
  "password.change": ["Change the password", "Changer le mot de passe"],
  "password.set": ["Set the password", "Définir le mot de passe"],

  provider: ["Single sign-on", "Authentification unique"],
  "provider.text": [
    "Sign in with your account at {{host}}.",
    "Connectez-vous avec votre compte chez {{host}}.",
  ],
  "link.foreign": [
    "That link is someone else's. Sign out first to use it.",
    "Ce lien est celui de quelqu'un d'autre. Déconnectez-vous d'abord pour l'utiliser.",
  ],
  "provider.continue": ["Continue with {{host}}", "Continuer avec {{host}}"],
  "provider.connected": ["Connected", "Associé"],
  "provider.unconnected": ["Not connected", "Non associé"],
  "provider.connect": ["Connect", "Associer"],
  "provider.replace": ["Connect another account", "Associer un autre compte"],
  "provider.unauthorized": [
    "The sign-in was cancelled, took too long, or began in another browser. Try again.",
    "La connexion a été annulée, a trop duré ou a commencé dans un autre navigateur. Réessayez.",
  ],
  "provider.forbidden": [
    "No invitation waits for an address that the provider has verified. Open your invitation's link, or ask a team's owner for one.",
    "Aucune invitation n'attend une adresse vérifiée par le fournisseur. Ouvrez le lien de votre invitation, ou demandez-en une au propriétaire d'une équipe.",
  ],
  "provider.already_exists": [
    "An account has this address or identity already. Sign in to it, and connect the provider under Account.",
    "Un compte a déjà cette adresse ou cette identité. Connectez-vous-y, puis associez le fournisseur dans Compte.",
  ],
  "provider.not_found": ["The invitation is no longer valid.", "L'invitation n'est plus valable."],

  join: ["Join {{team}}", "Rejoindre {{team}}"],
  "join.text": [
    "You are invited with the role {{role}}. {{may}}",
    "On vous y invite avec le rôle {{role}}. {{may}}",
  ],
  "join.verb": ["Join the team", "Rejoindre l'équipe"],
  "join.signIn": ["Sign in and join", "Se connecter et rejoindre"],
  "join.signUp": ["Create the account", "Créer le compte"],
  "join.other": [
    "This invitation is for {{email}}, and you are signed in as {{user}}.",
    "Cette invitation est destinée à {{email}}, et la session ouverte est celle de {{user}}.",
  ],
  "join.failed": ["This invitation cannot be used", "Cette invitation est inutilisable"],
  "join.home": ["Go to Sablon", "Aller à Sablon"],

  account: ["Account", "Compte"],
  "account.text": ["It is the same in all your teams.", "Il est le même dans toutes vos équipes."],
  profile: ["Profile", "Profil"],
} satisfies Words;
