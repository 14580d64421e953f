// Other people than the administrator. Each test has its own, since they outlast it.

import { expect } from "@playwright/test";
import { link } from "../sablon.ts";
import type { Studio } from "./studio.ts";

export const PASSWORD = "a long enough password";

export const emailOf = (name: string) => `${name}@example.com`;

export async function invite(name: string, role: string, team = "admin"): Promise<string> {
  return (await link(["team", "invite", emailOf(name), "--role", role, "--team", team])).href;
}

export async function signUp(guest: Studio, name: string, invitation: string): Promise<void> {
  await guest.page.goto(invitation);
  await guest.submit({ "Your name": name, Password: PASSWORD });
  await isSignedInAs(guest, name);
}

export const signIn = (guest: Studio, name: string, password = PASSWORD) =>
  guest.submit({ Email: emailOf(name), Password: password });

export async function signOut(guest: Studio): Promise<void> {
  await guest.choose("Preferences", "Sign out");
  await expect(guest.button("Sign in")).toBeVisible();
}

/** On a page outside the projects. */
export async function isSignedInAs(guest: Studio, name: string): Promise<void> {
  await expect(guest.page.getByRole("link", { name: "Team", exact: true })).toBeVisible();
  await guest.button("Preferences").click();
  await expect(guest.page.getByRole("menu")).toContainText(emailOf(name));
  await guest.page.keyboard.press("Escape");
}
