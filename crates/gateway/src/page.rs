//! The pages that Sablon shows in its own voice, in the visitor's language.

use html_escape::encode_text;
use http::HeaderMap;
use sablon_protocol::{Code, Error};

use crate::headers::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    French,
}

impl Language {
    /// The first of the two that the browser lists.
    pub(crate) fn of(headers: &HeaderMap) -> Self {
        let wanted = text(headers, "accept-language").unwrap_or_default().split(',');
        let mut known = wanted.filter_map(|tag| match tag.trim().split(['-', ';']).next() {
            Some("en") => Some(Self::English),
            Some("fr") => Some(Self::French),
            _ => None,
        });
        known.next().unwrap_or(Self::English)
    }

    pub(crate) fn pick<T>(self, english: T, french: T) -> T {
        if self == Self::French { french } else { english }
    }

    /// Messages are in English, so French has a general sentence for each code.
    pub(crate) fn explain(self, error: &Error) -> &str {
        self.pick(
            &error.message,
            match error.code {
                Code::Unauthorized => {
                    "Pour le voir, ouvrez son lien. S'il a expiré, demandez-en un autre."
                }
                Code::Forbidden => "Un aperçu privé n'accepte pas les requêtes d'autres pages.",
                Code::NotFound => "Vérifiez l'adresse, ou demandez un nouveau lien.",
                Code::NothingListening => {
                    "L'application n'a pas répondu. Ses journaux disent peut-être pourquoi."
                }
                Code::OutOfMemory => "Mémoire insuffisante. Redémarrez-la depuis le Studio.",
                Code::UnexpectedStop => {
                    "Arrêt inattendu. Les fichiers sont intacts ; redémarrez-la depuis le Studio."
                }
                Code::StartTimeout => {
                    "Démarrage trop long. Démarrez-la de nouveau depuis le Studio."
                }
                Code::RegionFull => "La région est à pleine capacité. Réessayez un peu plus tard.",
                Code::RestoreFailed => {
                    "Restauration impossible. Le Studio indique comment récupérer les fichiers."
                }
                _ => "Réessayez dans un instant. Le Studio en dit plus.",
            },
        )
    }

    /// A whole HTML page that says one thing. What `text` puts between backticks shows as code.
    pub(crate) fn page(self, title: &str, text: &str) -> String {
        format!(
            include_str!("page.html"),
            language = self.pick("en", "fr"),
            style = include_str!("page.css"),
            title = encode_text(title),
            text = mark_code(&encode_text(text))
        )
    }
}

fn mark_code(html: &str) -> String {
    let mark = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => format!("<code>{part}</code>"),
    };
    html.split('`').enumerate().map(mark).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::headers::parse;

    #[test]
    fn text_stays_text() {
        let page = Language::English.page("</title><b>", "<img src=x> & {title} `<i>`");
        assert!(page.contains("<h1>&lt;/title&gt;&lt;b&gt;</h1>"));
        assert!(page.contains("&lt;img src=x&gt; &amp; {title} <code>&lt;i&gt;</code>"));
    }

    #[test]
    fn the_browsers_first_known_language_wins() {
        let of = |list| Language::of(&parse(&format!("accept-language: {list}")));
        assert_eq!(
            ["de, fr-CA;q=0.8, en;q=0.5", "en-GB,fr", "fry"].map(of),
            [Language::French, Language::English, Language::English]
        );
    }
}
