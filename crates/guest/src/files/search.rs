//! Finds the lines of the workspace's text files that match a query.

use std::{
    fmt::Display,
    ops::ControlFlow,
    sync::{Arc, Weak},
};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use ignore::overrides::{Override, OverrideBuilder};
use sablon_protocol::{
    Code, Error, Result,
    api::{Match, Matches, Search},
    guest::WORKSPACE,
};

use super::{paths, read::require_file, sources};
use crate::{errors::Explain, threads::on_thread};

const DEFAULT_MATCHES: u32 = 200;
const MAX_MATCHES: u32 = 5_000;
/// Of paths and text together. It fits in a frame even if JSON escapes every byte.
const MAX_BYTES: usize = 2 << 20;
const MAX_QUERY: usize = 4 << 10;
/// The search of a file ends at a longer line.
const MAX_LINE: usize = 16 << 20;
/// How much of a long line is shown, and how much of that comes before the match.
const EXCERPT: usize = 400;
const LEAD_IN: usize = 100;

/// Dropping the future ends the search.
pub(crate) async fn search(search: Search) -> Result<Matches> {
    let wanted = Arc::new(());
    let still_wanted = Arc::downgrade(&wanted);
    on_thread(move || find(&search, &still_wanted)).await
}

fn find(search: &Search, wanted: &Weak<()>) -> Result<Matches> {
    let (matcher, glob) = (matcher(search)?, glob(search)?);
    let limit = match search.limit.unwrap_or(DEFAULT_MATCHES) {
        limit @ 1..=MAX_MATCHES => limit as usize,
        _ => return Err(invalid("limit", "use 1 to 5,000")),
    };
    let root = paths::target(&search.path)?;
    root.metadata()
        .and_then(|root| if root.is_dir() { Ok(()) } else { require_file(&root) })
        .cannot(format_args!("search {:?}", search.path))?;

    let mut searcher = SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(MAX_LINE))
        .build();
    let (mut found, mut bytes) = (Matches { items: Vec::new(), truncated: false }, 0);
    sources::visit(&root, |file| {
        let sink = sinks::Bytes(|line, text| {
            found.truncated = found.items.len() == limit || bytes > MAX_BYTES;
            if !found.truncated {
                let (path, text) = (paths::relative(file), excerpt(&matcher, text));
                bytes += path.len() + text.len();
                found.items.push(Match { path, line, text });
            }
            Ok(!found.truncated)
        });
        if !glob.matched(file, false).is_ignore() {
            // One file that vanished or cannot be read does not fail the search.
            let _ = searcher.search_path(&matcher, file, sink);
        }
        let is_over = found.truncated || wanted.strong_count() == 0;
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    Ok(found)
}

fn matcher(search: &Search) -> Result<RegexMatcher> {
    if !(1..=MAX_QUERY).contains(&search.query.len()) {
        return Err(invalid("query", "use 1 to 4,096 bytes"));
    }
    RegexMatcherBuilder::new()
        .fixed_strings(!search.regex)
        .case_insensitive(!search.case_sensitive)
        .multi_line(true)
        .crlf(true)
        .line_terminator(Some(b'\n'))
        .size_limit(8 << 20)
        .dfa_size_limit(8 << 20)
        .build(&search.query)
        .map_err(|error| invalid("query", error))
}

fn glob(search: &Search) -> Result<Override> {
    let Some(glob) = &search.glob else { return Ok(Override::empty()) };
    let built = OverrideBuilder::new(WORKSPACE).add(glob).and_then(|builder| builder.build());
    built.map_err(|error| invalid("glob", error))
}

fn excerpt(matcher: &RegexMatcher, line: &[u8]) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    if line.len() <= EXCERPT {
        return String::from_utf8_lossy(line).into_owned();
    }
    let at = matcher.find(line).ok().flatten().map_or(0, |found| found.start());
    let from = at.saturating_sub(LEAD_IN);
    let part = String::from_utf8_lossy(&line[from..line.len().min(from + EXCERPT)]);
    // The cuts may fall inside characters.
    part.trim_matches(char::REPLACEMENT_CHARACTER).to_owned()
}

fn invalid(field: &str, why: impl Display) -> Error {
    Code::InvalidRequest.because(format!("The {field} is not valid: {why}."))
}
