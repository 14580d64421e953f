import type { components } from "../../generated/api";

export type { paths } from "../../generated/api";

export type Schemas = components["schemas"];
export type Project = Schemas["Project"];
export type Sandbox = Schemas["SandboxView"];
export type Role = Schemas["Role"];
export type Code = Schemas["Code"];
