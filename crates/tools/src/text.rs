//! Making text fit for a model: without secrets, and not too long.

use sablon_projects::Project;

/// About 10,000 tokens.
pub(crate) const LONGEST: usize = 40_000;

/// Each secret's value, the longest first, with what stands for it.
pub struct Mask(Vec<(String, String)>);

impl Mask {
    pub fn of(project: &Project) -> Self {
        Self::new(project.sandbox.variables())
    }

    fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let secrets = variables.into_iter().filter(|(name, value)| is_secret(name, value));
        let mut masks = Vec::new();
        for (name, value) in secrets {
            // Line by line, since a tool may number a key's lines, or show only some.
            let lines = value.lines().filter(|line| line.len() >= 4 && !line.starts_with("-----"));
            masks.extend(lines.map(|line| (line.to_owned(), format!("[secret {name}]"))));
        }
        masks.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        Self(masks)
    }

    /// A file that was read masked and written back would lose its secret.
    pub(crate) fn found_in(&self, text: &str) -> Option<&str> {
        self.0.iter().map(|(_, mask)| mask.as_str()).find(|mask| text.contains(mask))
    }

    pub fn over(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (value, mask)| text.replace(value, mask))
    }
}

/// Masking `3000` or `production` would garble the code that the model reads.
fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    ["KEY", "SECRET", "TOKEN", "PASS"].iter().any(|word| name.contains(word))
        || (value.len() >= 8 && !value.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Keeps the start and the end, where a command says what it does and how that went.
pub fn fit(text: String, longest: usize) -> String {
    if text.len() <= longest {
        return text;
    }
    let head = text.floor_char_boundary(longest / 4);
    let tail = text.ceil_char_boundary(text.len() - longest * 3 / 4);
    format!("{}\n[{} bytes are left out]\n{}", &text[..head], tail - head, &text[tail..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_plain_settings_are_not() {
        let variables = [
            ("PORT", "3000"),
            ("MODE", "production"),
            ("PASSWORD", "hunter"),
            ("URL", "db://hunter@h"),
            ("PEM", "-----A\nAbCdEfGh\n"),
        ];
        let mask = Mask::new(variables.map(|(name, value)| (name.into(), value.into())));
        let masked = mask.over("3000 production db://hunter@h hunter 2\tAbCdEfGh");
        assert_eq!(masked, "3000 production [secret URL] [secret PASSWORD] 2\t[secret PEM]");
    }

    #[test]
    fn a_long_text_keeps_both_ends_and_says_what_is_missing() {
        let fitted = fit(format!("first{}last", "é".repeat(LONGEST)), LONGEST);
        assert!(
            fitted.starts_with("firsté")
                && fitted.ends_with("élast")
                && fitted.contains("left out")
        );
        assert!(fitted.len() < LONGEST + 50);
    }
}
