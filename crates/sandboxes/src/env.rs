//! The rules for environment variables, a project's and a command's alike.

use sablon_protocol::{Code, Env, Result};

/// The kernel refuses to start a program with one variable over 128 KiB.
const MAX_VALUE_BYTES: usize = 100 << 10;
const MAX_TOTAL_BYTES: usize = 512 << 10;

pub fn check_env(env: &Env) -> Result<()> {
    let invalid = |why: String| Err(Code::InvalidRequest.because(why));
    for (name, value) in env {
        if !is_variable_name(name) {
            return invalid(format!(
                "{name:.80?} is not a variable's name: use letters, digits and _, \
                 and do not start with a digit."
            ));
        }
        if value.contains('\0') {
            return invalid(format!("The value of {name} holds a NUL character."));
        }
        if value.len() > MAX_VALUE_BYTES {
            return invalid(format!("The value of {name} is over 100 KiB. Put it in a file."));
        }
    }
    if env.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>() > MAX_TOTAL_BYTES {
        return invalid("The variables come to over 512 KiB. Put the largest in files.".into());
    }
    Ok(())
}

fn is_variable_name(name: &str) -> bool {
    name.len() <= 256
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
