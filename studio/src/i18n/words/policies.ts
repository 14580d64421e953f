import type { Words } from "./index.ts";

export const policies = {
  "kind.e2b": ["E2B sandbox", "Sandbox E2B"],
  "cause.lifetime": ["Its time was up", "Durée de vie écoulée"],
  "lifetime.remove": [
    "This project and its files will be removed on {at}.",
    "Ce projet et ses fichiers seront supprimés le {at}.",
  ],

  network: ["Network", "Réseau"],
  "network.text": ["What the sandbox may connect to.", "Ce que la sandbox peut joindre."],
  "network.public": [
    "What the sandbox may connect to. Its own ports are open to anyone who knows their address.",
    "Ce que la sandbox peut joindre. Ses ports sont ouverts à quiconque connaît leur adresse.",
  ],
  "network.reach": ["Outbound connections", "Connexions sortantes"],
  "network.open": ["The whole internet", "Tout Internet"],
  "network.list": ["Only the list below", "Seulement la liste ci-dessous"],
  "network.allow": ["Allowed destinations", "Destinations autorisées"],
  "network.allow.hint": [
    "One a line: a host name, *.example.com, an address or a range.",
    "Une par ligne : un nom d'hôte, *.example.com, une adresse ou une plage.",
  ],
  "network.denied": ["Denied: {ranges}", "Refusé : {ranges}"],
} satisfies Words;
