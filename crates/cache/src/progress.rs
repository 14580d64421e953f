//! A build's progress on stderr: one bar on a terminal, and a line of the log for each step elsewhere.

use std::{fmt, time::Duration};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TEMPLATE: &str =
    "{spinner:.cyan} {prefix:33} {bar:24.cyan/dim} {percent:>3}% {elapsed:>3}\n  {wide_msg:.dim}";

pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(total_weight: u64) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        let bar = ProgressBar::new(total_weight)
            .with_style(style.progress_chars("━╸─"))
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    pub(crate) fn announce(&self, news: &str) {
        self.0.suspend(|| tracing::info!("{news}"));
    }

    /// Each line that the step prints moves the bar by one, up to its weight.
    pub(crate) fn step(&self, title: &str, weight: u64) -> Step<'_> {
        if self.0.is_hidden() {
            tracing::info!("{title}");
        }
        self.0.set_prefix(title.to_owned());
        self.0.set_message("");
        Step { bar: &self.0, end: self.0.position() + weight }
    }
}

/// Displays as its title.
pub(crate) struct Step<'a> {
    bar: &'a ProgressBar,
    end: u64,
}

impl Step<'_> {
    pub(crate) fn saw(&self, line: &str) {
        self.bar.set_position(self.end.min(self.bar.position() + 1));
        self.bar.set_message(line.to_owned());
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.bar.prefix().fmt(formatter)
    }
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        self.bar.set_position(self.end);
    }
}
