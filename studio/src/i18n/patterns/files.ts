export const files = {
  "Cannot {Action}: {Cause}.": "Impossible {Action} : {Cause}.",
  "Cannot {Action}, which is inside it.": "Impossible {Action}, qui se trouve à l'intérieur.",
  '"{path}" is outside the workspace. Paths are relative to /workspace.':
    "« {path} » est hors de l'espace de travail. Les chemins sont relatifs à /workspace.",
  '"{path}" leads outside the workspace.': "« {path} » mène hors de l'espace de travail.",
  "The file is larger than the project's disk of {size} MB.":
    "Le fichier est plus gros que le disque du projet, qui fait {size} Mo.",
};
