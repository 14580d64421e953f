export const settings = {
  "React and TypeScript, served by Vite": "React et TypeScript, servis par Vite",
  "Next.js with the App Router and TypeScript": "Next.js avec l'App Router et TypeScript",
  "A Python API with FastAPI": "Une API Python avec FastAPI",
  "Plain HTML and CSS, with no build step": "HTML et CSS simples, sans compilation",

  'There is already a project named "{name}".': "Un projet nommé « {name} » existe déjà.",
  '"{name}" is not a valid name: use up to 64 letters, digits, spaces, and - _ . \', starting with a letter or digit.':
    "« {name} » n'est pas un nom valide : utilisez jusqu'à 64 lettres, chiffres, espaces et - _ . ', en commençant par une lettre ou un chiffre.",
  "`{Field}` must be from {least} to {most}, not {value}.":
    "{Field} doit être entre {least} et {most}, et non {value}.",
  '`{Field}` must be a duration such as 15m, of up to 10 years, not "{text}".':
    "{Field} doit être une durée comme 15m, d'au plus 10 ans, et non « {text} ».",
  '"{name}" is not a variable\'s name: use letters, digits and _, and do not start with a digit.':
    "« {name} » n'est pas un nom de variable : utilisez des lettres, des chiffres et _, sans commencer par un chiffre.",
  "The value of {name} holds a NUL character.": "La valeur de {name} contient un caractère NUL.",
  "The value of {name} is over 100 KiB. Put it in a file.":
    "La valeur de {name} dépasse 100 Kio. Placez-la dans un fichier.",
  "The variables come to over 512 KiB. Put the largest in files.":
    "Les variables dépassent 512 Kio au total. Placez les plus grosses dans des fichiers.",
  "The command is empty.": "La commande est vide.",
  "A port is a number from 1 to 65535.": "Un port est un nombre de 1 à 65535.",
  "A project has at most {most} services. Remove one first.":
    "Un projet a au plus {most} services. Retirez-en un d'abord.",
  "There is no service named {name}.": "Aucun service ne s'appelle {name}.",
  "Line {line} of the .env {Flaw}.": "La ligne {line} du .env {Flaw}.",
  "The files need a disk of at least {size} MB.":
    "Les fichiers demandent un disque d'au moins {size} Mo.",
  '"{path}" is not a path inside the workspace, such as api/node_modules.':
    "« {path} » n'est pas un chemin de l'espace de travail, comme api/node_modules.",
  '{prefix}"{name}" {verb} an IPv4 address, a range such as 192.0.2.0/24, or a host name such as *.example.com.':
    "« {name} » n'est ni une adresse IPv4, ni une plage comme 192.0.2.0/24, ni un nom d'hôte comme *.example.com.",
  "A project keeps at most {most} paths.": "Un projet conserve au plus {most} chemins.",
  "A project has at most {most} shares. Revoke one first.":
    "Un projet a au plus {most} partages. Révoquez-en un d'abord.",
  "The name `{name}` is kept for the {Job} command.":
    "Le nom {name} est réservé à la commande {Job}.",
  '{prefix}"{name}" is not a valid name: use up to 40 lower-case letters, digits, - and _, starting with a letter or digit.':
    "« {name} » n'est pas un nom valide : utilisez jusqu'à 40 minuscules, chiffres, - et _, en commençant par une lettre ou un chiffre.",
};
