//! Finds the template and the framings that prompts are made from.

use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::lab::Lab;
use nxlab_core::text::Text;
use nxlab_generate::{Framing, Template};

use super::file::{ExperimentFile, load_each};

const DEFAULT_TEMPLATE: &str = "template.md";
const BENCHMARK_TEMPLATE: &str = "benchmark.md";
const DEFAULT_FRAMINGS: [&str; 3] = ["plain", "careful", "concise"];

/// Loads the template of an experiment that names no template or framings. `place` is what asks for it.
pub fn default_template(lab: &mut Lab, place: &str) -> Result<Template> {
    let framings = default_framings(lab, place)?;
    let template = find_in_lab(lab, DEFAULT_TEMPLATE)?.expect("it is built in");
    Template::new(&template, framings)
}

/// Loads the template that the experiment in `folder` asks for. `text` is what `file` was parsed from.
pub fn load_template(lab: &mut Lab, folder: &Path, text: &Text, file: &ExperimentFile) -> Result<Template> {
    let framings = match &file.framings {
        Some(names) => load_each(text, "framings", names, |name, place| load_framing(lab, name, place))?,
        None => default_framings(lab, &text.origin)?,
    };
    let template = match &file.prompt {
        Some(written) => {
            let name = written.get_ref();
            find_named(lab, folder, name)?.ok_or_else(|| no_template(text.place(written.span()), name))?
        }
        None => {
            let name = if file.benchmark.is_some() { BENCHMARK_TEMPLATE } else { DEFAULT_TEMPLATE };
            find_in_lab(lab, name)?.ok_or_else(|| no_template(text.place(0..0), name))?
        }
    };
    Template::new(&template, framings)
}

/// Looks in the experiment's folder first.
fn find_named(lab: &mut Lab, folder: &Path, name: &str) -> Result<Option<Text>> {
    let Some(template) = Text::read(&folder.join(name))? else {
        return find_in_lab(lab, name);
    };
    lab.note(name, &template);
    Ok(Some(template))
}

fn find_in_lab(lab: &mut Lab, name: &str) -> Result<Option<Text>> {
    lab.find(&format!("generators/prompts/{name}"))
}

fn no_template(place: String, name: &str) -> Error {
    let advice = "put it beside experiment.toml, or in the lab's generators/prompts/";
    Error::input(place, format!("there is no template `{name}`"), advice)
}

fn default_framings(lab: &mut Lab, place: &str) -> Result<Vec<Framing>> {
    DEFAULT_FRAMINGS.iter().map(|name| load_framing(lab, name, place)).collect()
}

fn load_framing(lab: &mut Lab, name: &str, place: &str) -> Result<Framing> {
    let Some(wording) = lab.find(&format!("generators/prompts/framings/{name}.md"))? else {
        return Err(lab.unknown(place, "generators/prompts/framings", name, ".md"));
    };
    Ok(Framing { name: name.to_owned(), wording: wording.content.trim().to_owned() })
}
