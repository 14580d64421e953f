//! The caller's team: its members, invitations and audit log.

use axum::{Extension, Json, extract::State, http::StatusCode};
use sablon_accounts::Caller;
use sablon_protocol::{
    Id,
    api::{AuditEntry, Invitation, Member, MemberChanges, NewInvitation, Page, Paging, Team},
};
use utoipa_axum::routes;

use super::{Audited, Made, Routes, concerning, made};
use crate::{
    Shared,
    extract::{JsonBody, Path, Query},
    problem::Answer,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_team))
        .routes(routes!(leave_team))
        .routes(routes!(list_members))
        .routes(routes!(change_member, remove_member))
        .routes(routes!(create_invitation, list_invitations))
        .routes(routes!(withdraw_invitation))
        .routes(routes!(read_team_audit))
}

/// Show the team, with its quota and what it uses of that
#[utoipa::path(get, path = "/team", responses((status = 200, body = Team)))]
async fn get_team(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Team>> {
    Ok(Json(core.projects.team(&caller).await?))
}

/// Leave the team
#[utoipa::path(post, path = "/team/leave", responses((status = 204)))]
async fn leave_team(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<StatusCode> {
    core.accounts.leave_team(&caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the members
#[utoipa::path(get, path = "/members", responses((status = 200, body = Page<Member>)))]
async fn list_members(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Page<Member>>> {
    Ok(Json(core.accounts.members(&caller).await?.into()))
}

/// Change a member's role
#[utoipa::path(patch, path = "/members/{user}", request_body = MemberChanges,
    responses((status = 200, body = Member)))]
async fn change_member(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(user): Path<String>,
    JsonBody(MemberChanges { role }): JsonBody<MemberChanges>,
) -> Audited<Json<Member>> {
    let member = core.accounts.change_member(&caller, &user, role).await?;
    concerning(format!("{} as {role}", member.email.as_ref().unwrap_or(&member.name)), Json(member))
}

/// Remove a member, with their tokens
#[utoipa::path(delete, path = "/members/{user}", responses((status = 204)))]
async fn remove_member(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(user): Path<String>,
) -> Audited<StatusCode> {
    let member = core.accounts.remove_member(&caller, &user).await?;
    concerning(member.email.unwrap_or(member.name), StatusCode::NO_CONTENT)
}

/// Invite someone, and get the link to pass on to them
#[utoipa::path(post, path = "/invitations", request_body = NewInvitation,
    responses((status = 201, body = Invitation)))]
async fn create_invitation(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    JsonBody(new): JsonBody<NewInvitation>,
) -> Made<Invitation> {
    let invitation = core.accounts.invite(&caller, new).await?;
    made(format!("{} as {}", invitation.email, invitation.role), invitation)
}

/// List the invitations that are waiting
#[utoipa::path(get, path = "/invitations", responses((status = 200, body = Page<Invitation>)))]
async fn list_invitations(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Page<Invitation>>> {
    Ok(Json(core.accounts.invitations(&caller).await?.into()))
}

/// Withdraw an invitation
#[utoipa::path(delete, path = "/invitations/{id}", responses((status = 204)))]
async fn withdraw_invitation(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<Id>,
) -> Answer<StatusCode> {
    core.accounts.withdraw_invitation(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read the team's audit log, the newest first
#[utoipa::path(get, path = "/audit", params(Paging), responses((status = 200, body = Page<AuditEntry>)))]
async fn read_team_audit(
    State(core): State<Shared>,
    Extension(caller): Extension<Caller>,
    Query(paging): Query<Paging>,
) -> Answer<Json<Page<AuditEntry>>> {
    Ok(Json(core.accounts.team_audit(&caller, paging).await?))
}
