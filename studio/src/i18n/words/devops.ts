import type { Words } from "./index.ts";

export const devops = {
  devops: ["Deploy with the DevOps agent", "Déployer avec l'agent DevOps"],
  "devops.kind": ["DevOps agent", "Agent DevOps"],
  "devops.text": [
    "It reads your repositories, deploys them as they are, and deletes its copy of the code.",
    "Il lit vos dépôts, les déploie tels quels, puis supprime sa copie du code.",
  ],
  "devops.verb": ["Deploy", "Déployer"],
  "devops.repositories": ["Repositories", "Dépôts"],
  "devops.repositories.hint": [
    "One HTTPS address to a line. Add #name for a branch or a tag.",
    "Une adresse HTTPS par ligne. Ajoutez #nom pour une branche ou une étiquette.",
  ],
  "devops.token": ["Token, if they are private", "Jeton, s'ils sont privés"],
  "devops.token.hint": [
    "It is sent with each of them, and is not kept.",
    "Il est envoyé pour chacun d'eux, et n'est pas conservé.",
  ],
  "devops.instructions": ["Instructions, if you have any", "Consignes, si vous en avez"],
  "devops.noModel": [
    "With no model connected, it deploys what Sablon recognises by itself.",
    "Sans modèle connecté, il déploie ce que Sablon reconnaît de lui-même.",
  ],

  "job.cloning": ["Cloning", "Clonage"],
  "job.planning": ["Planning", "Analyse"],
  "job.waiting": ["Waiting for you", "En attente de vous"],
  "job.deploying": ["Deploying", "Déploiement"],
  "job.succeeded": ["Deployed", "Déployé"],
  "job.failed": ["Failed", "En échec"],
  "job.cancelled": ["Cancelled", "Annulé"],
  "job.planned": ["Planned", "Prévu"],
  "job.notDeployed": ["Not deployed", "Non déployé"],
  "job.failure": ["The deployment failed", "Le déploiement a échoué"],
  "job.questions": ["The agent needs these variables", "L'agent a besoin de ces variables"],
  "job.services": ["Services", "Services"],
  "job.report": ["The agent's report", "Rapport de l'agent"],
  "job.work": ["The agent at work", "L'agent au travail"],
  "job.readOnly": [
    "Their code is read-only, and is deleted when the job ends.",
    "Leur code est en lecture seule, et sera supprimé à la fin.",
  ],
  "job.deleted": ["Their code has been deleted.", "Leur code a été supprimé."],
  "job.cancel": ["Cancel the deployment", "Annuler le déploiement"],
  "job.view.job": ["Deployment", "Déploiement"],
  "job.view.apps": ["Apps", "Applications"],

  "tool.ask_for_variables": ["Ask for variables", "Demander des variables"],
  "tool.deploy": ["Deploy the plan", "Déployer le plan"],
  "tool.read_logs": ["Read the logs of", "Lire les journaux de"],
  "cause.job": ["For the DevOps agent", "Pour l'agent DevOps"],
} satisfies Words;
