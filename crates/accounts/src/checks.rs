//! What an account's details may be.

use sablon_protocol::{
    Result,
    api::{Role, checks::require},
};

/// As it is stored and compared.
pub(crate) fn email(text: &str) -> Result<String> {
    let email = text.trim().to_lowercase();
    let is_part = |part: &str| !part.is_empty() && !part.contains('@');
    let is_valid = email.len() <= 254
        && !email.contains(|letter: char| letter.is_whitespace() || letter.is_control())
        && email.split_once('@').is_some_and(|(name, host)| is_part(name) && is_part(host));
    require(is_valid, || format!("{text:.80?} is not an email address.")).map(|()| email)
}

/// Of a person or a token.
pub(crate) fn name(text: &str) -> Result<String> {
    let name = text.trim();
    require(!name.is_empty() && name.len() <= 128 && !name.contains(char::is_control), || {
        "A name is one line of up to 128 bytes, and is not empty.".into()
    })?;
    Ok(name.into())
}

pub(crate) fn password(text: &str) -> Result<()> {
    require((10..=256).contains(&text.chars().count()), || {
        "A password has from 10 to 256 characters.".into()
    })
}

pub(crate) fn role_in_a_team(role: Role) -> Result<Role> {
    require(role <= Role::Owner, || "A member is an owner, an editor or a viewer.".into())?;
    Ok(role)
}
