// The team that this tab works in. Going to another loads the page anew, so that nothing which
// was read for one team can show for the next.

const KEY = "team";
export const TEAM_HEADER = "X-Sablon-Team";

/** A new tab begins in the team that was chosen last. With none, the server chooses. */
let team = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "";

export const currentTeam = () => team;

/** Holds this tab to the team, whatever other tabs choose. */
export function stayIn(id: string): void {
  team = id;
  sessionStorage.setItem(KEY, id);
}

export function chooseTeam(id: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, id);
}

/** Without an address, the page that is shown is loaded again. It never settles. */
export function load(address?: string): Promise<never> {
  if (address) location.assign(address);
  else location.reload();
  return new Promise(() => {});
}

export function switchTeam(id: string, address?: string): Promise<never> {
  chooseTeam(id);
  return load(address);
}

/** Options for a request in another team. With none, a project's id tells the server which. */
export const inTeam = (id = "") => ({ headers: { [TEAM_HEADER]: id } });
