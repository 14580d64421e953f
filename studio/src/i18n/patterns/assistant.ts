export const assistant = {
  "The model's provider answered {status}: {said}":
    "Le fournisseur du modèle a répondu {status} : {said}",
  "The model's provider broke off: {said}": "Le fournisseur du modèle s'est interrompu : {said}",
  "The model cannot be reached: {cause}": "Le modèle est injoignable : {cause}",
  "The model's answer was cut off.": "La réponse du modèle a été coupée.",
  "The model's provider withheld its answer.": "Le fournisseur du modèle a retenu sa réponse.",
  "The model's address must be a URL such as {url}/v1.":
    "L'adresse du modèle doit être une URL comme {url}/v1.",
  '"{name}" is not PROVIDER/MODEL. The providers are {all}.': "Donnez le nom du modèle.",
  "A key is ASCII, with no spaces.": "Une clé est en ASCII, sans espace.",
  "A window is from 4,096 to 10,000,000 tokens.": "Une fenêtre va de 4 096 à 10 000 000 jetons.",
  "The assistant is still at work. Wait for it, or stop it.":
    "L'assistant travaille encore. Attendez-le, ou arrêtez-le.",
  "A message is at most 200 kB. Put the rest in a file.":
    "Un message fait 200 ko au plus. Mettez le reste dans un fichier.",

  "Name from 1 to 8 repositories.": "Indiquez de 1 à 8 dépôts.",
  "Cannot clone {url}.": "Impossible de cloner {url}.",
  "A job has no SSH key. Use the repository's HTTPS address, with a token.":
    "L'agent n'a pas de clé SSH. Utilisez l'adresse HTTPS du dépôt, avec un jeton.",
  "Sablon cannot tell how {folder} runs. Add a Dockerfile to it, or connect a model.":
    "Sablon ne sait pas comment lancer {folder}. Ajoutez-y un Dockerfile, ou connectez un modèle.",
  "The agent deployed nothing. Its report says why.":
    "L'agent n'a rien déployé. Son rapport dit pourquoi.",
  "The service {name} is not live.": "Le service {name} n'est pas en ligne.",
  "The job was not finished after {time}.": "Le déploiement n'était pas terminé après {time}.",
  "Sablon was restarted during the job. Deploy again.":
    "Sablon a redémarré pendant le déploiement. Déployez de nouveau.",
};
