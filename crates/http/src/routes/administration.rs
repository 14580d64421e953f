//! The whole server, for its operators.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::api::{
    AuditEntry, NewTeam, Overview, Page, Paging, ProjectFilter, SignInLink, Team, TeamChanges,
    TeamProject, User, UserChanges,
};
use utoipa_axum::routes;

use super::{Audited, Made, Routes, concerning, made};
use crate::{
    Shared,
    extract::{JsonBody, Path, Query},
    problem::Answer,
};

type Operator = Extension<Caller>;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_overview))
        .routes(routes!(list_every_project))
        .routes(routes!(create_team, list_teams))
        .routes(routes!(change_team, remove_team))
        .routes(routes!(list_users))
        .routes(routes!(change_user, remove_user))
        .routes(routes!(reset_user))
        .routes(routes!(read_whole_audit))
}

/// Show the machine's capacity, its image, and how many projects are in each state
#[utoipa::path(get, path = "/admin/overview", responses((status = 200, body = Overview)))]
async fn get_overview(State(core): State<Shared>, operator: Operator) -> Answer<Json<Overview>> {
    Ok(Json(core.projects.overview(&operator).await?))
}

/// List the projects of every team
#[utoipa::path(get, path = "/admin/projects", params(ProjectFilter),
    responses((status = 200, body = Page<TeamProject>)))]
async fn list_every_project(
    State(core): State<Shared>,
    operator: Operator,
    Query(filter): Query<ProjectFilter>,
) -> Answer<Json<Page<TeamProject>>> {
    Ok(Json(core.projects.of_every_team(&operator, filter).await?))
}

/// Make a team
///
/// It has no members until someone is invited to it, with `X-Sablon-Team`.
#[utoipa::path(post, path = "/admin/teams", request_body = NewTeam,
    responses((status = 201, body = Team)))]
async fn create_team(
    State(core): State<Shared>,
    operator: Operator,
    JsonBody(new): JsonBody<NewTeam>,
) -> Made<Team> {
    let team = core.projects.add_team(&operator, new).await?;
    made(in_words(&team), team)
}

/// List the teams, with what each uses
#[utoipa::path(get, path = "/admin/teams", params(Paging), responses((status = 200, body = Page<Team>)))]
async fn list_teams(
    State(core): State<Shared>,
    operator: Operator,
    Query(paging): Query<Paging>,
) -> Answer<Json<Page<Team>>> {
    Ok(Json(core.projects.teams(&operator, paging).await?))
}

/// Change a team's name or quota
#[utoipa::path(patch, path = "/admin/teams/{team}", request_body = TeamChanges,
    responses((status = 200, body = Team)))]
async fn change_team(
    State(core): State<Shared>,
    operator: Operator,
    Path(team): Path<String>,
    JsonBody(changes): JsonBody<TeamChanges>,
) -> Audited<Json<Team>> {
    let team = core.projects.change_team(&operator, &team, changes).await?;
    concerning(in_words(&team), Json(team))
}

/// Remove a team that has no projects and no templates
#[utoipa::path(delete, path = "/admin/teams/{team}", responses((status = 204)))]
async fn remove_team(
    State(core): State<Shared>,
    operator: Operator,
    Path(team): Path<String>,
) -> Answer<StatusCode> {
    core.projects.remove_team(&operator, &team).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the users
#[utoipa::path(get, path = "/admin/users", params(Paging), responses((status = 200, body = Page<User>)))]
async fn list_users(
    State(core): State<Shared>,
    operator: Operator,
    Query(paging): Query<Paging>,
) -> Answer<Json<Page<User>>> {
    Ok(Json(core.accounts.users(&operator, paging).await?))
}

/// Make a user an operator, or not
#[utoipa::path(patch, path = "/admin/users/{user}", request_body = UserChanges,
    responses((status = 200, body = User)))]
async fn change_user(
    State(core): State<Shared>,
    operator: Operator,
    Path(user): Path<String>,
    JsonBody(changes): JsonBody<UserChanges>,
) -> Audited<Json<User>> {
    let user = core.accounts.change_user(&operator, &user, changes).await?;
    let email = user.email.as_ref().unwrap_or(&user.name);
    concerning(format!("{email}, operator: {}", user.operator), Json(user))
}

/// Remove a user, with their tokens. Their teams keep their projects
#[utoipa::path(delete, path = "/admin/users/{user}", responses((status = 204)))]
async fn remove_user(
    State(core): State<Shared>,
    operator: Operator,
    Path(user): Path<String>,
) -> Answer<StatusCode> {
    core.accounts.remove_user(&operator, &user).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take away a user's password, provider, sessions and tokens, and get a link that signs them in
#[utoipa::path(post, path = "/admin/users/{user}/reset", responses((status = 200, body = SignInLink)))]
async fn reset_user(
    State(core): State<Shared>,
    operator: Operator,
    Path(user): Path<String>,
) -> Answer<Json<SignInLink>> {
    Ok(Json(core.accounts.reset_user(&operator, &user).await?))
}

/// Read the whole audit log, the newest first
#[utoipa::path(get, path = "/admin/audit", params(Paging),
    responses((status = 200, body = Page<AuditEntry>)))]
async fn read_whole_audit(
    State(core): State<Shared>,
    operator: Operator,
    Query(paging): Query<Paging>,
) -> Answer<Json<Page<AuditEntry>>> {
    Ok(Json(core.accounts.whole_audit(&operator, paging).await?))
}

fn in_words(Team { id, name, quota, .. }: &Team) -> String {
    format!("{name} ({id}), quota: {}", serde_json::json!(quota))
}
