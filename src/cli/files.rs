//! Reading input files, and writing output files whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use super::interrupt;
use crate::base::{Error, Result, Source, budget};

/// Whether `path` stands for standard input or output.
pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The text of a file, or of standard input for `-`.
pub(super) fn read(path: &Path) -> Result<Source> {
    String::from_utf8(bytes(path)?).map(|text| Source::new(name(path), text)).map_err(|error| {
        let before =
            Source::new(name(path), String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]));
        let end = before.text().len();
        Error::at(&before.span(end..end), "this file is not UTF-8 text").with_help("save it as UTF-8")
    })
}

/// The text of an SMV file. NuSMV takes any bytes in a comment, and elsewhere their replacement is a syntax error.
pub(super) fn read_smv(path: &Path) -> Result<Source> {
    match bytes(path)? {
        bytes if bytes.contains(&0) => Err(Error::input(format!("`{}` is not UTF-8 text", name(path)))),
        bytes => Ok(Source::new(name(path), String::from_utf8_lossy(&bytes))),
    }
}

fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

fn bytes(path: &Path) -> Result<Vec<u8>> {
    let bytes = if is_standard(path) {
        let mut bytes = Vec::new();
        interrupt::fatal_during(|| io::stdin().read_to_end(&mut bytes)).map(|_| bytes)
    } else {
        budget::reserve(fs::metadata(path).map_or(0, |file| file.len()))?;
        fs::read(path)
    };
    bytes.map_err(|error| Error::input(format!("cannot read `{}`: {error}", name(path))))
}

/// Writes `content` to `path`. A reader sees the old file or the new one, never a part.
pub(super) fn write(path: &Path, content: impl std::fmt::Display) -> Result<()> {
    let result = replace(path, |file| {
        let mut out = BufWriter::with_capacity(1 << 16, Polling(file));
        write!(out, "{content}").and_then(|()| out.flush())
    });
    result.map_err(|error| match error.downcast::<budget::Stop>() {
        Ok(stop) => stop.into(),
        Err(error) => cannot_write(path, &error),
    })
}

/// Fails now if the folder of `path` is missing, and not after a long job.
pub(super) fn check_folder(path: &Path) -> Result<()> {
    fs::metadata(folder(path)).map(drop).map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::input(format!("cannot write `{}`: {error}", path.display()))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, fill: impl FnOnce(&fs::File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Renaming would put a file in the place of a device or a pipe.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&fs::File::create(path)?);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let draft = tempfile::Builder::new().make_in(folder(&path), |draft| fs::File::create_new(draft))?;
    fill(draft.as_file())?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Looks at the limits before each block, so that writing a large model can be stopped.
struct Polling<'a>(&'a fs::File);

impl Write for Polling<'_> {
    fn write(&mut self, block: &[u8]) -> io::Result<usize> {
        budget::poll().map_err(io::Error::other)?;
        self.0.write(block)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
