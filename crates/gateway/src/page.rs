//! The pages that Sablon shows in its own voice.

use html_escape::encode_text;

/// A whole HTML page that says one thing.
pub fn page(title: &str, text: &str) -> String {
    let (title, text) = (encode_text(title), encode_text(text));
    format!(include_str!("page.html"), style = include_str!("page.css"), title = title, text = text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text() {
        let page = super::page("</title><b>", "<img src=x> & {title}");
        assert!(page.contains("<h1>&lt;/title&gt;&lt;b&gt;</h1>"));
        assert!(page.contains("&lt;img src=x&gt; &amp; {title}"));
    }
}
