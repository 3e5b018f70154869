//! Progress on standard error, if that is a terminal and the work takes a while.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// The delay before a bar appears.
const DISPLAY_DELAY: Duration = Duration::from_millis(400);

/// A bar that clears itself when dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn for_steps(step_count: usize, unit: &str) -> Self {
        Self::new(
            Some(step_count as u64),
            &format!("{{spinner}} {{pos}}/{{len}} {unit} {{wide_bar}} {{msg}} {{elapsed}}"),
        )
    }

    /// The length of a pipe or of compressed text is not known ahead.
    pub fn for_bytes(length: Option<u64>) -> Self {
        let bar = if length.is_some() { "{wide_bar} {eta} left" } else { "{elapsed}" };
        Self::new(length, &format!("{{spinner}} read {{bytes}} {bar}"))
    }

    fn new(length: Option<u64>, template: &str) -> Self {
        let style = stderr().is_terminal().then(|| ProgressStyle::with_template(template).ok()).flatten();
        Self(style.map(|style| {
            let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden()).with_style(style);
            let weak_bar = bar.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(DISPLAY_DELAY);
                if let Some(bar) = weak_bar.upgrade().filter(|bar| !bar.is_finished()) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(DISPLAY_DELAY / 4);
                }
            });
            bar
        }))
    }

    pub fn advance(&self, amount: u64) {
        self.0.iter().for_each(|bar| bar.inc(amount));
    }

    /// A callback that shows the progress of a scan of a grid.
    pub fn create_scan_callback(&self) -> Option<eikos::belief::Progress> {
        self.create_message_callback("worlds")
    }

    /// A callback that shows how many resamples a test has drawn.
    pub fn create_resampling_callback(&self) -> Option<eikos::belief::Progress> {
        self.create_message_callback("resamples")
    }

    /// A callback that shows a percentage of a total number of `unit` beside the bar.
    pub fn create_message_callback(&self, unit: &'static str) -> Option<eikos::belief::Progress> {
        let bar = self.0.as_ref()?.downgrade();
        Some(std::sync::Arc::new(move |done, total| {
            let percent = 100.0 * done as f64 / total as f64;
            let message = if done < total { format!("{percent:.0}% of {total} {unit}") } else { String::new() };
            bar.upgrade().into_iter().for_each(|bar| bar.set_message(message.clone()));
        }))
    }

    /// A callback that advances the bar by one step.
    pub fn create_step_callback(&self) -> Option<eikos::belief::Progress> {
        let bar = self.0.as_ref()?.downgrade();
        Some(std::sync::Arc::new(move |_, _| bar.upgrade().iter().for_each(|bar| bar.inc(1))))
    }

    /// Hides the bar while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
