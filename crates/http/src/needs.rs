//! What each operation asks of its caller. Reading takes a viewer, anything else an editor, and all
//! under `/admin` an operator; the exceptions are here. The OpenAPI document shows the outcome.

use axum::http::Method;
use sablon_protocol::api::{KeyKind, Role};

const IN_A_PROJECT: &str = "/projects/{project}";

/// A token for one project chooses no size, lifetime or network, and makes no link that outlasts it.
const BEYOND_A_PROJECT: [&str; 6] = [
    "change_project",
    "remove_project",
    "duplicate_project",
    "change_app",
    "create_share",
    "list_shares",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Need {
    /// With none, it concerns the caller's own account, and no team.
    pub(crate) role: Option<Role>,
    /// A token for one project will not do.
    pub(crate) whole_team: bool,
    pub(crate) doors: &'static [KeyKind],
    pub(crate) is_audited: bool,
}

impl Need {
    pub(crate) fn of(method: &Method, path: &str, operation: &str) -> Self {
        let reads = method == Method::GET;
        let role = match operation {
            "get_me" | "change_account" | "create_sign_in_link" | "join_team" => None,
            // A viewer may look, which starts a sandbox.
            "open_sandbox" | "create_preview" => Some(Role::Viewer),
            "create_token" | "revoke_token" | "leave_team" => Some(Role::Viewer),
            // Sockets take input.
            "exec_over_socket" | "attach_command" | "attach_terminal" => Some(Role::Editor),
            // These give out an app's data, or links that outlive a member.
            "download_archive" | "download_app_data" | "list_shares" => Some(Role::Editor),
            "change_member" | "remove_member" => Some(Role::Owner),
            _ if under(path, &["/invitations", "/webhooks", "/audit"]) => Some(Role::Owner),
            _ if under(path, &["/admin"]) => Some(Role::Operator),
            _ if under(path, &["/image", "/model"]) && !reads => Some(Role::Operator),
            _ => Some(if reads { Role::Viewer } else { Role::Editor }),
        };
        let is_inside = path.starts_with(IN_A_PROJECT) && !BEYOND_A_PROJECT.contains(&operation);
        let doors: &[_] = match path {
            "/admin/metrics" => &[KeyKind::Api, KeyKind::Metrics],
            _ => &[KeyKind::Api],
        };
        let is_audited = match operation {
            // The Studio sends these all the while someone works.
            "keep_alive" | "open_sandbox" => false,
            "download_code" | "export_image" => true,
            _ => !reads || role == Some(Role::Editor),
        };
        Self { role, whole_team: role.is_some() && !is_inside, doors, is_audited }
    }
}

fn under(path: &str, roots: &[&str]) -> bool {
    let rest = roots.iter().find_map(|root| path.strip_prefix(root));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
