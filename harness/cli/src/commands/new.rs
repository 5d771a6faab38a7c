//! `nxlab new`

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::lab::check_name;
use nxlab_exec::language::Language;
use serde_json::json;

use super::exit::Exit;
use super::{print, warn};
use crate::scaffold::NewTarget;

/// Start something in the lab that you stand in
#[derive(clap::Args)]
pub struct New {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// Write targets/NAME: a small problem to edit, or with --from, one whose reference is your own function
    Target {
        /// The folder's name
        name: String,
        /// A Rust file, or a script with type hints or JSDoc. It gives the types, and becomes the reference
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        /// The function's name [default: the file's only one, or else from NAME]
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
        /// Of the example's reference: rust, python or javascript. Models can be asked in any of them
        #[arg(long, value_name = "NAME", default_value = "rust", conflicts_with = "from")]
        language: String,
        /// Print the paths as JSON
        #[arg(long)]
        json: bool,
    },
}

impl New {
    pub fn execute(self) -> Result<Exit> {
        let Kind::Target { name, from, function, language, json } = self.kind;
        let name = name.trim_start_matches("targets/").trim_end_matches('/');
        check_name("NAME", name)?;
        let target = match &from {
            Some(file) => NewTarget::of_file(file, function.as_deref())?,
            None => {
                NewTarget::example(name, function.as_deref(), Language::named(&language.to_lowercase(), "--language")?)?
            }
        };
        let lab = path_to_the_lab();
        let folder_in_lab = Path::new("targets").join(name);
        let written = target.write(&Path::new(".").join(&lab), &folder_in_lab)?;
        target.warnings().iter().for_each(warn);

        let folder = lab.join(folder_in_lab);
        let files: Vec<PathBuf> = written.iter().map(|file| lab.join(file)).collect();
        if json {
            print(json!({"target": folder, "files": files}))?;
        } else {
            print(next_steps(&folder, &files, from.is_some()))?;
        }
        Ok(Exit::Done)
    }
}

/// Says what to do with each file: the problem, the spec and the reference.
fn next_steps(folder: &Path, files: &[PathBuf], is_from_a_function: bool) -> String {
    let steps = if is_from_a_function {
        ["narrow the bounds, and add edge cases", "empty: write what the model is told", "your function"]
    } else {
        ["set the types and bounds", "say what the model is told", "put a correct implementation here"]
    };
    let rows = files.iter().zip(steps).map(|(file, step)| vec![format!("  {}", file.display()), step.to_owned()]);
    format!("Wrote:\n{}\n\nThen: nxlab check {}", nxlab_report::aligned(2, rows), folder.display())
}

/// Outside any lab, the current folder becomes one.
fn path_to_the_lab() -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let is_a_lab = |folder: &Path| folder.join("targets").is_dir() && folder.join("experiments").is_dir();
    std::iter::repeat_n("..", here.ancestors().position(is_a_lab).unwrap_or(0)).collect()
}
