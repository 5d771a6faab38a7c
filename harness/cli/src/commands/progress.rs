//! Shows events on stderr: a bar on a terminal. Elsewhere only notices and warnings, unless `NXLAB_PROGRESS` asks for
//! a line for each stage.

use indicatif::{ProgressBar, ProgressStyle};
use nxlab_core::event::{Event, Listener};

/// Runs `work` with its events shown, and clears the bar before anything else is printed.
pub fn with_progress<T>(work: impl FnOnce(Listener) -> T) -> T {
    let progress = Progress::new();
    work(&|event| progress.show(event))
}

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}").expect("a valid template");
        Self(ProgressBar::new(0).with_style(style))
    }

    pub fn show(&self, event: Event) {
        let bar = &self.0;
        match event {
            Event::Stage { name, steps } if bar.is_hidden() => {
                if std::env::var_os("NXLAB_PROGRESS").is_some_and(|value| !value.is_empty() && value != "0") {
                    super::tell(format_args!("{name} ({steps})"));
                }
            }
            Event::Stage { name, steps } => {
                bar.reset();
                bar.set_length(steps as u64);
                bar.set_message(name.to_owned());
                bar.enable_steady_tick(std::time::Duration::from_millis(500));
            }
            Event::Step => bar.inc(1),
            Event::Notice(text) => bar.suspend(|| super::tell(text)),
            Event::Warning(text) => bar.suspend(|| super::warn(text)),
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
