//! Making text fit for a model: without secrets, and not too long.

use aho_corasick::{AhoCorasick, MatchKind};
use sablon_projects::Project;

/// About 10,000 tokens.
pub(crate) const LONGEST: usize = 40_000;

/// Less of a secret than this, at the edge of an excerpt, is as likely to be chance.
const SHORTEST_PIECE: usize = 6;

pub struct Mask {
    /// Each secret's value, with what stands for it.
    secrets: Vec<(String, String)>,
    /// Finds the values, and then the masks, which may hold a value and are left as they are.
    finder: AhoCorasick,
}

impl Mask {
    pub fn of(project: &Project) -> Self {
        Self::new(project.sandbox.variables())
    }

    fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut secrets = Vec::new();
        for (name, value) in variables.into_iter().filter(|(name, value)| is_secret(name, value)) {
            // Line by line, since a tool may number a key's lines, or show only some.
            let lines = value.lines().filter(|line| line.len() >= 4 && !line.starts_with("-----"));
            secrets.extend(lines.map(|line| (line.to_owned(), format!("[secret {name}]"))));
        }
        let (values, masks) = (secrets.iter().map(|it| &it.0), secrets.iter().map(|it| &it.1));
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(values.chain(masks));
        Self { finder: finder.expect("a project's variables are few"), secrets }
    }

    /// What was read masked and is written back would lose its secret.
    pub(crate) fn found_in(&self, text: &str) -> Option<&str> {
        self.secrets.iter().map(|(_, mask)| mask.as_str()).find(|mask| text.contains(mask))
    }

    pub fn over(&self, text: &str) -> String {
        let masks = self.secrets.iter().chain(&self.secrets).map(|(_, mask)| mask);
        self.finder.replace_all(text, &Vec::from_iter(masks))
    }

    /// For a piece of a longer line, whose edges may cut through a secret.
    pub(crate) fn over_excerpt(&self, excerpt: &str) -> String {
        let mut text = self.over(excerpt);
        for (value, mask) in &self.secrets {
            if text.len() >= SHORTEST_PIECE && value.contains(&text) {
                return mask.clone();
            }
            for length in (SHORTEST_PIECE..value.len().min(text.len())).rev() {
                if let Some(rest) = value.get(..length).and_then(|start| text.strip_suffix(start)) {
                    text = format!("{rest}{mask}");
                }
                if let Some(rest) =
                    value.get(value.len() - length..).and_then(|end| text.strip_prefix(end))
                {
                    text = format!("{mask}{rest}");
                }
            }
        }
        text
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
    fn a_mask_is_not_masked_again_and_a_cut_secret_still_is() {
        let variables = [("JWT_SECRET", "secret"), ("KEY", "abcdefghijklmnop")];
        let mask = Mask::new(variables.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(mask.over(&mask.over("a secret")), "a [secret JWT_SECRET]");
        assert_eq!(mask.over_excerpt("jklmnop, abcdefg"), "[secret KEY], [secret KEY]");
        assert_eq!(mask.over_excerpt("defghijk"), "[secret KEY]");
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
