//! Finds a target's folder, and reads its files into a [`Problem`].

use std::path::{Path, PathBuf};

use super::file::ProblemFile;
use super::{Case, MANUAL, Problem, SourceFile, corpus, missing_file};
use crate::error::{Doing, Error, Result};
use crate::files::folder_of;
use crate::lab::{FileSource, Lab, check_name};
use crate::text::Text;
use crate::value::KeyOrder;

impl Problem {
    /// Loads a target by name. `named_at` is the place that asks for it.
    ///
    /// Its code may have any of the `extensions`, and the first is preferred.
    pub fn find(lab: &mut Lab, name: &str, named_at: &str, extensions: &[&'static str]) -> Result<Self> {
        let path = format!("targets/{name}");
        let Some(source) = lab.source_of(&path) else {
            return Err(lab.unknown(named_at, "targets", name, ""));
        };
        Self::load(TargetFolder { lab, source, path: &path }, name, extensions)
    }

    /// `path` is a target's folder, its `problem.toml`, or the name of one in the current lab or built in.
    pub fn at(path: &Path, extensions: &[&'static str]) -> Result<Self> {
        Self::at_in_lab(&mut Lab::new(PathBuf::new()), path, extensions)
    }

    /// Works like [`Self::at`], and leaves the hashes of the files in `lab`, whose root is the current folder.
    pub fn at_in_lab(lab: &mut Lab, path: &Path, extensions: &[&'static str]) -> Result<Self> {
        let folder = folder_of(path);
        let shown = folder.components().as_path().to_string_lossy();
        if !folder.is_dir() {
            let name = shown.trim_start_matches("targets/");
            return Self::find(lab, name, &shown, extensions);
        }
        let absolute = folder.canonicalize().on_file("open", &folder)?;
        let name = absolute.file_name().unwrap_or_default().to_string_lossy();
        check_name(&shown, &name)?;
        Self::load(TargetFolder { lab, source: FileSource::Lab, path: &shown }, &name, extensions)
    }

    fn load(mut folder: TargetFolder, name: &str, extensions: &[&'static str]) -> Result<Self> {
        let text = folder.read_problem_file()?;
        let file: ProblemFile = text.toml(MANUAL)?;
        let (signature, domain) = file.signature_and_domain(&text)?;
        let tier = file.tier(&text)?;
        let equality = file.equality(&text, &signature)?;
        let spec = folder.read_spec()?;
        let references = folder.read_sources("reference", extensions)?;
        let checks = folder.read_sources("checks", extensions)?.into_iter().next();
        let mut problem = Self {
            name: name.to_owned(),
            origin: text.origin.clone(),
            whole_range: None,
            tier,
            spec,
            signature,
            domain,
            equality,
            key_order: KeyOrder::Sorted,
            effects: file.effects,
            cases: Vec::new(),
            corpus: Vec::new(),
            references: without_blank_references(references)?,
            checks,
            benchmark: None,
        };
        problem.signature.rules.reference_extension = problem.reference().map(|source| source.extension.to_owned());
        for edge_case in &file.edge_cases {
            let case = problem.read_edge_case(text.place(edge_case.span()), edge_case.get_ref())?;
            problem.cases.push(case);
        }
        problem.corpus = corpus::entries(folder.read_corpus()?.as_ref())?;
        for entry in &problem.corpus {
            let Some(input) = entry.standing_input() else { continue };
            let place = if entry.is_edited { format!("{} (edited)", entry.place) } else { entry.place.clone() };
            let case = problem.read_case(place, input, entry.line.expect.as_ref())?;
            problem.cases.push(case);
        }
        Ok(problem)
    }

    fn read_edge_case(&self, place: String, written: &str) -> Result<Case> {
        let input = self.parse_input(written).map_err(|error| {
            Error::input(&place, format!("the edge case `{written}` is not JSON: {error}"), self.input_advice())
        })?;
        self.read_case(place, &input, None)
    }
}

/// A blank reference is skipped if there is another, and is an error if all are blank.
fn without_blank_references(mut references: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
    let is_blank = |source: &SourceFile| source.text.content.trim().is_empty();
    if let Some(first) = references.first()
        && references.iter().all(is_blank)
    {
        let advice = format!("write a correct implementation there, or remove the file; see {MANUAL}");
        return Err(Error::input(&first.text.origin, "the file is empty", advice));
    }
    references.retain(|source| !is_blank(source));
    Ok(references)
}

/// One target's folder, in a lab or among the built-ins.
struct TargetFolder<'a> {
    lab: &'a mut Lab,
    source: FileSource,
    /// The path is relative to the lab.
    path: &'a str,
}

impl TargetFolder<'_> {
    fn read(&mut self, file: &str) -> Result<Option<Text>> {
        self.lab.read(self.source, &format!("{}/{file}", self.path))
    }

    fn read_problem_file(&mut self) -> Result<Text> {
        if let Some(text) = self.read("problem.toml")?
            && !text.content.trim().is_empty()
        {
            return Ok(text);
        }
        let path = self.lab.root.join(self.path).join("problem.toml");
        Err(missing_file(&path, "the function's name and types"))
    }

    fn read_spec(&mut self) -> Result<String> {
        match self.read("spec.md")? {
            Some(text) => Ok(text.content.trim().to_owned()),
            None => Ok(String::new()),
        }
    }

    /// Reads each `<stem>.<extension>` that exists, in the order of `extensions`.
    fn read_sources(&mut self, stem: &str, extensions: &[&'static str]) -> Result<Vec<SourceFile>> {
        let mut sources = Vec::new();
        for &extension in extensions {
            if let Some(text) = self.read(&format!("{stem}.{extension}"))? {
                sources.push(SourceFile { extension, text });
            }
        }
        Ok(sources)
    }

    /// Reads the corpus as it was when the lab's pins were taken, if the lab has any.
    fn read_corpus(&mut self) -> Result<Option<Text>> {
        let Some(pins) = &self.lab.pins else {
            return self.read(corpus::FILE);
        };
        let path = format!("{}/{}", self.path, corpus::FILE);
        let Some(pin) = pins.get(&path).cloned() else {
            return Ok(None);
        };
        let Some(whole) = self.read(corpus::FILE)? else {
            return Ok(None);
        };
        let pinned = corpus::as_of(whole, &pin);
        self.lab.note(&path, &pinned);
        Ok(Some(pinned))
    }
}
