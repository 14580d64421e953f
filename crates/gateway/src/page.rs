//! The pages that Sablon shows in its own voice.

use html_escape::encode_text;

/// A whole HTML page that says one thing. What `text` puts between backticks shows as code.
pub fn page(title: &str, text: &str) -> String {
    let (title, text) = (encode_text(title), mark_code(&encode_text(text)));
    format!(include_str!("page.html"), style = include_str!("page.css"), title = title, text = text)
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
    #[test]
    fn text_stays_text() {
        let page = super::page("</title><b>", "<img src=x> & {title} `<i>`");
        assert!(page.contains("<h1>&lt;/title&gt;&lt;b&gt;</h1>"));
        assert!(page.contains("&lt;img src=x&gt; &amp; {title} <code>&lt;i&gt;</code>"));
    }
}
