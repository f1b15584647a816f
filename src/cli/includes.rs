//! Finds the files that models and property files include.

use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use crate::base::{Error, HashMap, HashSet, Result, Source, Span};
use crate::logic::SpecReader;
use crate::model::Format;
use crate::syntax::property::includes;

/// The property files that one reader has been given, so that none is included twice.
#[derive(Default)]
pub(super) struct Includes {
    /// For each file, by its path without links, whether it was included and not given.
    is_included: HashMap<PathBuf, bool>,
    /// The regular files, by their names in messages.
    paths: HashMap<String, PathBuf>,
}

impl Includes {
    /// Gives `reader` the `source` that came from `path`, unless an earlier file has included it.
    pub fn read(&mut self, reader: &mut SpecReader, path: &Path, source: &Source) -> Result<()> {
        if let Some(file) = identity(path) {
            if *self.is_included.entry(file).or_default() {
                return Ok(());
            }
            self.paths.insert(source.name().into(), path.into());
        }
        reader.read_file_with(source, &mut |name, span| self.load(name, span))
    }

    fn load(&mut self, name: &str, span: &Span) -> Result<Option<Source>> {
        let stream = || Error::at(span, "only a regular file can include another, as that is looked for beside it");
        let path = self.paths.get(span.source.name()).ok_or_else(stream)?.with_file_name(name);
        let file = identity(&path).ok_or_else(|| missing(&path, span))?;
        if self.is_included.contains_key(&file) {
            return Ok(None);
        }
        let source = files::read(&path)?;
        self.is_included.insert(file, true);
        self.paths.insert(source.name().into(), path);
        Ok(Some(source))
    }
}

/// The file that an `#include` at `span` names, beside the file that it is in.
pub(super) fn header(name: &str, span: &Span) -> Result<Source> {
    let path = Path::new(span.file()).with_file_name(name);
    identity(&path).ok_or_else(|| missing(&path, span)).and_then(|_| files::read_leniently(&path))
}

/// The files that the model at `path` includes, as far as it can be read.
pub(super) fn headers_of(path: &Path) -> Vec<PathBuf> {
    let (mut found, format) = (Vec::new(), Format::of_path(path).filter(|it| matches!(it, Format::C | Format::Smv)));
    if let (Some(format), Some(_)) = (format, identity(path))
        && let Ok(source) = files::read_leniently(path)
    {
        _ = format.preprocess(&source, |name, span| header(name, span).inspect(|it| found.push(it.name().into())));
    }
    found
}

fn missing(path: &Path, span: &Span) -> Error {
    Error::at(span, format!("there is no file `{}` to include", path.display()))
}

/// The files that those at `paths` may include, directly or not. Outputs must spare them before any model is read.
pub(super) fn included_by(paths: &[PathBuf]) -> Vec<PathBuf> {
    let (mut found, mut seen, mut next) = (paths.to_vec(), HashSet::default(), 0);
    while let Some(path) = found.get(next).cloned() {
        if identity(&path).is_some_and(|file| seen.insert(file)) {
            // One that cannot be read is reported when it is its turn.
            let bytes = fs::read(&path).unwrap_or_default();
            found.extend(includes(&String::from_utf8_lossy(&bytes)).map(|name| path.with_file_name(name)));
        }
        next += 1;
    }
    found.split_off(paths.len())
}

/// The path without links of a regular file.
fn identity(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().filter(|file| !files::is_standard(path) && file.is_file())
}
