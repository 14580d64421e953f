//! The text of a `.env` file. The libraries for it expand `$NAME` from this process's variables,
//! which would leak the server's and mangle any password that holds a dollar sign.

use sablon_protocol::{Code, Env, Result};

pub fn parse(text: &str) -> Result<Env> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut env, mut rest) = (Env::new(), text.trim_start());
    while !rest.is_empty() {
        let after = match rest.strip_prefix('#') {
            Some(comment) => next_line(comment).1,
            None => {
                // The line is not quoted, since it may be part of a secret.
                let (name, value, after) = assignment(rest).map_err(|flaw| {
                    let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
                    Code::InvalidRequest.because(format!("Line {line} of the .env {flaw}."))
                })?;
                env.insert(name.into(), value);
                after
            }
        };
        rest = after.trim_start();
    }
    Ok(env)
}

/// The name, the value, and the text after them.
fn assignment(text: &str) -> Result<(&str, String, &str), &'static str> {
    let text = text.strip_prefix("export ").unwrap_or(text);
    let (name, _) = next_line(text).0.split_once('=').ok_or("is not of the form NAME=VALUE")?;
    let raw = &text[name.len() + 1..];
    let quoted = raw.trim_start_matches([' ', '\t']);
    let Some(quote) = quoted.chars().next().filter(|first| "\"'`".contains(*first)) else {
        let (line, after) = next_line(raw);
        let comment = [" #", "\t#"].iter().filter_map(|start| line.find(start)).min();
        return Ok((name.trim(), line[..comment.unwrap_or(line.len())].trim().into(), after));
    };
    let (value, after) =
        unquote(&quoted[1..], quote).ok_or("opens a quote that is never closed")?;
    match next_line(after) {
        (end, after) if end.trim().is_empty() || end.trim().starts_with('#') => {
            Ok((name.trim(), value, after))
        }
        _ => Err("goes on after its closing quote"),
    }
}

/// Only double quotes have escapes.
fn unquote(text: &str, quote: char) -> Option<(String, &str)> {
    let (mut value, mut letters) = (String::new(), text.chars());
    loop {
        match letters.next()? {
            letter if letter == quote => return Some((value, letters.as_str())),
            '\\' if quote == '"' => match letters.next()? {
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                letter @ ('"' | '\\' | '$') => value.push(letter),
                other => value.extend(['\\', other]),
            },
            letter => value.push(letter),
        }
    }
}

fn next_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_as_its_author_meant_it() {
        let text = "\u{feff}# Keys\r\nexport A = one two # why\r\n\r\nB=pa$$#word=\r\nC=\r\n\
            D=\"line\\n\\\"é\\\" C:\\dir\" # why\r\nE='$HOME \\n\r\n#second'\r\n  F= # none\rG=last";
        let env = parse(text).unwrap();
        let values: Vec<_> = env.values().collect();
        let expected =
            ["one two", "pa$$#word=", "", "line\n\"é\" C:\\dir", "$HOME \\n\n#second", "", "last"];
        assert_eq!(env.keys().cloned().collect::<String>(), "ABCDEFG");
        assert_eq!(values, expected);
    }

    #[test]
    fn a_flaw_is_placed_and_not_quoted() {
        for (text, line) in [("A=1\n\nhunter2", 3), ("A='hunter2\nB=1", 1), ("#\nA='x'hunter2", 2)]
        {
            let message = parse(text).unwrap_err().message;
            assert!(message.starts_with(&format!("Line {line} ")) && !message.contains("hunter2"));
        }
    }
}
