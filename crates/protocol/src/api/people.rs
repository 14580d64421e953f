//! People, and how they sign in.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Membership, Role};
use crate::Id;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub id: Id,
    pub name: String,
    /// Null for the administrator, until one is chosen.
    pub email: Option<String>,
    /// Whose invitation made the account. Nothing else vouches for the email address.
    pub invited_by: Option<String>,
    /// They run the server, and may act in any team.
    pub operator: bool,
    pub has_password: bool,
    /// They can sign in through the server's OpenID Connect provider.
    pub has_oidc: bool,
    pub created_at: Timestamp,
}

/// Who is calling, and where.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Me {
    pub user: User,
    /// The team that this request acts in. Null for someone who is in none.
    pub team: Option<Membership>,
    /// Those that `X-Sablon-Team` may name. An operator may name any other too.
    pub teams: Vec<Membership>,
    /// The only project that this token opens.
    pub project: Option<Id>,
    pub expires_at: Option<Timestamp>,
}

/// What is absent stays as it is.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountChanges {
    pub name: Option<String>,
    /// Only an operator chooses their own.
    pub email: Option<String>,
    /// From 10 to 256 characters. It signs every other browser out.
    pub password: Option<String>,
    /// Needed to replace a password.
    pub current_password: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserChanges {
    pub operator: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordSignIn {
    pub email: String,
    pub password: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignInMethods {
    /// The host of the OpenID Connect provider, if there is one.
    pub oidc: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OidcStart {
    /// The code of an invitation, to make an account with.
    pub invitation: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OidcRedirect {
    /// Where to send the browser.
    pub url: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    pub email: String,
    pub role: Role,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    pub id: Id,
    pub email: String,
    pub role: Role,
    /// The team's name.
    pub team: String,
    pub expires_at: Timestamp,
    /// For the one who is invited. Shown once, when it is made.
    pub link: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InvitationCode {
    /// What follows `#` in the link.
    pub code: String,
}

/// An invitation, as the one who has its link sees it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InvitationView {
    #[serde(flatten)]
    pub invitation: Invitation,
    /// They are to sign in and join, where others make an account.
    pub has_account: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAccount {
    /// An invitation's.
    pub code: String,
    pub name: String,
    /// From 10 to 256 characters.
    pub password: String,
}
