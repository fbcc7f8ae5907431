//! Putting files in place and taking them away, without harm to any that is the user's.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::account::{Change, Mode};
use super::freshness::{Freshness, link_state};
use super::making::{Product, Products, content_of};
use crate::config::InputForm;
use crate::os;
use crate::support::IS_WINDOWS;
use crate::support::digest::sha256_of;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::text::Content;
use crate::support::{files, paths};

/// Hidden, so that a draft is never taken for a case.
const DRAFT_PREFIX: &str = ".caserun-generated-";

/// `input` is the file by which the case exists, and `answers` are those that it may have. Fails if a
/// file that is not caserun's own is in the way, and then writes nothing.
pub fn install(
    input: &Path,
    answers: &[PathBuf],
    products: &Products,
    mode: Mode,
    freshness: &Freshness,
) -> Result<Change> {
    let products = &as_they_can_be_stored(products)?;
    let mut installation = Installation::plan(input, products, freshness)?;
    for answer in answers.iter().filter(|path| !products.contains_key(*path) && path.exists()) {
        installation.part_with(answer)?;
    }
    let change = installation.change;
    if mode == Mode::Write {
        installation.carry_out()?;
    }
    Ok(change)
}

/// What it takes to put one case's files in place.
struct Installation<'a> {
    freshness: &'a Freshness<'a>,
    input: &'a Path,
    /// Each with the state that it will have.
    to_write: Vec<(&'a Path, &'a Product, String)>,
    to_remove: Vec<&'a Path>,
    /// Those that are right as they are, with their states.
    right: Vec<(&'a Path, String)>,
    change: Change,
}

impl<'a> Installation<'a> {
    fn plan(input: &'a Path, products: &'a Products, freshness: &'a Freshness) -> Result<Self> {
        let record = &freshness.record;
        let (to_write, to_remove, right) = (Vec::new(), Vec::new(), Vec::new());
        let mut plan =
            Self { freshness, input, to_write, to_remove, right, change: Change::Unchanged };
        for (path, product) in products {
            let wanted = match product {
                Product::Bytes(content) => {
                    sha256_of(content).context(|| "cannot read an output")?
                }
                Product::Link(target) => {
                    content_of(path, products)?;
                    link_state(&way_to(target, path))
                }
            };
            let change = match freshness.state_of(path) {
                None => Change::Created,
                Some(state) if state == wanted => {
                    plan.right.push((path, state));
                    continue;
                }
                // What a link of caserun's own leads to may be about to go.
                Some(state) if path.is_symlink() && record.has_written(path, &state) => {
                    Change::Replaced
                }
                Some(state) if is_saved_otherwise(path, &content_of(path, products)?) => {
                    plan.right.push((path, state));
                    continue;
                }
                Some(state) if record.has_written(path, &state) => Change::Replaced,
                Some(_) => {
                    let why = if record.written.contains_key(path) {
                        "was edited since it was generated"
                    } else {
                        "is not what the recipe makes, and caserun has no record of writing it"
                    };
                    fail!("{} {why}, so it is left; delete it to have it made", path.shown())
                }
            };
            plan.change = plan.change.max(change);
            plan.to_write.push((path, product, wanted));
        }
        let earlier = record.cases.get(input).into_iter().flat_map(|entry| &entry.source.files);
        for path in earlier.filter(|path| *path != input && !products.contains_key(*path)) {
            if is_own(path, freshness) {
                plan.change = Change::Replaced;
                plan.to_remove.push(path);
            }
        }
        Ok(plan)
    }

    /// For an answer that is not being made, and so holds only for the input that is there now.
    fn part_with(&mut self, answer: &'a Path) -> Result<()> {
        if self.to_write.iter().all(|(path, ..)| *path != self.input) {
            return Ok(());
        }
        if is_own(answer, self.freshness) {
            self.to_remove.push(answer);
        } else if self.input.exists() {
            fail!(
                "{} answers the old input, so both are left; delete it to have the input made",
                answer.shown()
            );
        }
        Ok(())
    }

    /// The input goes first and comes back last, so it never lies beside an answer of another.
    fn carry_out(mut self) -> Result<()> {
        let record = &self.freshness.record;
        for (path, state) in
            self.right.iter().filter(|(path, state)| !record.has_written(path, state))
        {
            record.note_right(path, state)?;
        }
        let going = self.to_write.iter().map(|file| file.0).chain(self.to_remove.iter().copied());
        going.into_iter().try_for_each(|path| keep_a_copy(path, self.freshness))?;
        self.to_write.sort_by_key(|(path, ..)| *path == self.input);
        let mut drafts = Vec::new();
        for (path, product, state) in &self.to_write {
            drafts.push(draft(path, product).context(|| format!("cannot write {}", path.shown()))?);
            record.note_write(path, state)?;
        }
        let is_whole_case =
            self.to_write.len() > 1 && self.to_write.iter().any(|file| file.0 == self.input);
        let replaced = self.to_write.iter().rev().map(|file| file.0).filter(|_| is_whole_case);
        let old_files = Vec::from_iter(replaced.chain(self.to_remove));
        // The case is in pieces from here on, so the slow work is kept out: a file that is held open
        // is freed later, and a rename onto a free name need not wait for the disk. Windows may keep the name too.
        let _held_open = Vec::from_iter(old_files.iter().filter(|_| !IS_WINDOWS).map(File::open));
        old_files.into_iter().try_for_each(remove)?;
        for (draft, (path, ..)) in drafts.into_iter().zip(&self.to_write) {
            os::files::put_in_place(draft, path)
                .context(|| format!("cannot write {}", path.shown()))?;
        }
        Ok(())
    }
}

/// Whether the file is as `generate` left it.
pub fn is_own(path: &Path, freshness: &Freshness) -> bool {
    freshness.state_of(path).is_some_and(|state| freshness.record.has_written(path, &state))
}

/// Keeps one of a file that is about to go, unless `generate` wrote it.
pub fn keep_a_copy(path: &Path, freshness: &Freshness) -> Result<()> {
    let Some(state) = freshness.state_of(path) else { return Ok(()) };
    freshness.record.keep_unless_made(path, state, freshness.project())
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.context(|| format!("cannot remove {}", path.shown())),
    }
}

/// Those that a run left when it was killed.
pub fn remove_drafts_in(folder: &Path) {
    for entry in files::entries_of(folder) {
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Whether the file has this content, though as a link, a copy, or with the line ends that git or
/// Polygon gave it.
fn is_saved_otherwise(path: &Path, wanted: &Content) -> bool {
    let compare = || -> io::Result<bool> {
        let (raw, wanted) = (Content::open(path)?, sha256_of(wanted)?);
        Ok(sha256_of(&raw)? == wanted || sha256_of(&InputForm::Normalised.of(&raw)?)? == wanted)
    };
    compare().unwrap_or(false)
}

fn draft(path: &Path, product: &Product) -> io::Result<TempPath> {
    let folder = paths::folder_of(path);
    fs::create_dir_all(folder)?;
    let made =
        tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |draft| match product {
            Product::Bytes(content) => {
                files::write_buffered(&File::create_new(draft)?, &|out| content.write_to(out))
            }
            Product::Link(target) => os::files::link_to(&way_to(target, path), draft),
        });
    Ok(made?.into_temp_path())
}

/// Most users of Windows may not make links, and get copies.
fn as_they_can_be_stored(products: &Products) -> Result<Products> {
    let stored = |(path, product): (&PathBuf, &Product)| {
        let product =
            if IS_WINDOWS { Product::Bytes(content_of(path, products)?) } else { product.clone() };
        Ok((path.clone(), product))
    };
    products.iter().map(stored).collect()
}

fn way_to(target: &Path, link: &Path) -> PathBuf {
    paths::path_between(paths::folder_of(link), target)
}
