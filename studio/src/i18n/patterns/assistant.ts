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
};
