//! Bytes of any size: small ones in memory, large ones left on disk.

use std::borrow::Cow;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::{count_newlines, starts_char};
use crate::support::locked;

/// Small enough that a piece of each of two texts stays in the processor's cache.
const CHUNK: u64 = 128 << 10;

#[derive(Clone)]
pub struct Content {
    store: Arc<Store>,
    range: Range<u64>,
}

enum Store {
    Memory(Vec<u8>),
    /// The lock keeps a seek together with its read.
    Disk(Mutex<File>),
}

fn read_at(file: &Mutex<File>, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut file = locked(file);
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}

impl Default for Content {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len() as u64, store: Arc::new(Store::Memory(bytes)) }
    }
}

impl Content {
    /// Anything larger stays on disk.
    pub const SMALL: u64 = 256 << 10;

    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a FIFO would wait for a writer, so the kind of file is checked first.
        let found = path.metadata()?;
        if !found.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let mut file = File::open(path)?;
        if found.len() > Self::SMALL {
            return Ok(Self::on_disk(file, found.len()));
        }
        let mut bytes = vec![0; found.len() as usize];
        file.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }

    pub fn on_disk(file: File, len: u64) -> Self {
        Self { store: Arc::new(Store::Disk(Mutex::new(file))), range: 0..len }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The part in `range`, cut to what exists.
    pub fn slice(&self, range: Range<u64>) -> Self {
        Self { store: self.store.clone(), range: self.within(range) }
    }

    pub fn skip(&self, count: u64) -> Self {
        self.slice(count..self.len())
    }

    /// The bytes in `range`, cut to what exists.
    pub fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let Range { start, end } = self.within(range);
        match &*self.store {
            Store::Memory(bytes) => Ok(bytes[start as usize..end as usize].into()),
            Store::Disk(file) => {
                let mut bytes = vec![0; (end - start) as usize];
                read_at(file, &mut bytes, start)?;
                Ok(bytes.into())
            }
        }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        self.read(0..self.len())
    }

    fn within(&self, range: Range<u64>) -> Range<u64> {
        let end = range.end.min(self.len());
        self.range.start + range.start.min(end)..self.range.start + end
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { content: self, offset: 0, buffer: Vec::new(), buffered: 0..0 }
    }

    pub fn for_each_chunk(&self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut cursor = self.cursor();
        while let chunk @ [_, ..] = cursor.peek()? {
            let len = chunk.len();
            visit(chunk)?;
            cursor.advance(len);
        }
        Ok(())
    }

    /// Each line with its end. One of more than `longest` bytes comes in pieces of that size.
    pub fn lines(&self, longest: u64) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        let mut reader = BufReader::new(self.cursor());
        std::iter::from_fn(move || {
            let mut line = Vec::new();
            match (&mut reader).take(longest).read_until(b'\n', &mut line) {
                Ok(0) => None,
                outcome => Some(outcome.map(|_| line)),
            }
        })
    }

    /// Adds to the end of a content that is the whole of a file, and returns the new part.
    pub fn append(&mut self, more: &Self) -> io::Result<Self> {
        let Store::Disk(file) = &*self.store else { return Err(io::ErrorKind::Unsupported.into()) };
        let mut file = locked(file);
        let start = file.seek(SeekFrom::Start(self.range.end))?;
        more.write_to(&mut *file)?;
        self.range.end += more.len();
        Ok(Self { store: self.store.clone(), range: start..self.range.end })
    }

    /// Whether the two are the very same stored bytes, and not merely equal ones.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.store, &other.store) && self.range == other.range
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(*self.store, Store::Memory(_))
    }

    pub fn contains(&self, needle: &[u8]) -> io::Result<bool> {
        let mut cursor = self.cursor();
        while let chunk @ [_, ..] = cursor.peek()? {
            let chunk_len = chunk.len();
            let Some(start) = memchr::memchr(needle[0], chunk) else {
                cursor.advance(chunk_len);
                continue;
            };
            let at = cursor.offset() + start as u64;
            if *self.read(at..at + needle.len() as u64)? == *needle {
                return Ok(true);
            }
            cursor.advance(start + 1);
        }
        Ok(false)
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.for_each_chunk(|chunk| out.write_all(chunk))
    }

    /// The offset just after the last byte before `end` that is `wanted`, or 0.
    pub fn after_last(&self, mut end: u64, wanted: impl Fn(u8) -> bool) -> io::Result<u64> {
        while end > 0 {
            let start = end.saturating_sub(8 << 10);
            if let Some(found) = self.read(start..end)?.iter().rposition(|&byte| wanted(byte)) {
                return Ok(start + found as u64 + 1);
            }
            end = start;
        }
        Ok(0)
    }

    /// The line and column of `offset`, both from 1, and the offset at which that line starts.
    pub fn locate(&self, offset: u64) -> io::Result<(u64, u64, u64)> {
        let line_start = self.after_last(offset, |byte| byte == b'\n')?;
        let characters = |chunk: &[u8]| chunk.iter().filter(|&&byte| starts_char(byte)).count();
        let line = self.slice(0..line_start).count(count_newlines)? + 1;
        Ok((line, self.slice(line_start..offset).count(characters)? + 1, line_start))
    }

    /// Its length and a hash, which tell texts apart within one run.
    pub fn quick_digest(&self) -> io::Result<(u64, u64)> {
        let mut hasher = DefaultHasher::new();
        self.for_each_chunk(|chunk| {
            hasher.write(chunk);
            Ok(())
        })?;
        Ok((self.len(), hasher.finish()))
    }

    /// A last line counts whether or not it has a line end.
    pub fn count_lines(&self) -> io::Result<u64> {
        let Some(last) = self.len().checked_sub(1) else { return Ok(0) };
        Ok(self.slice(0..last).count(count_newlines)? + 1)
    }

    fn count(&self, in_chunk: impl Fn(&[u8]) -> usize) -> io::Result<u64> {
        let mut total = 0;
        self.for_each_chunk(|chunk| {
            total += in_chunk(chunk) as u64;
            Ok(())
        })?;
        Ok(total)
    }

    /// Whether this is a compiled program, by the marks of ELF, Mach-O and Windows.
    pub fn is_compiled(&self) -> bool {
        let marks: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0"];
        self.read(0..4).is_ok_and(|start| marks.contains(&&*start))
    }

    /// Whether it has a zero byte near its start, which is how git tells data from text.
    pub fn is_binary(&self) -> bool {
        self.read(0..8000).is_ok_and(|start| start.contains(&0))
    }
}

/// Reads a [`Content`] from the front.
pub struct Cursor<'a> {
    content: &'a Content,
    offset: u64,
    buffer: Vec<u8>,
    buffered: Range<u64>,
}

impl Cursor<'_> {
    /// Some of the bytes ahead; none only at the end.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        let ahead = self.content.range.start + self.offset..self.content.range.end;
        match &*self.content.store {
            Store::Memory(bytes) => Ok(&bytes[ahead.start as usize..ahead.end as usize]),
            Store::Disk(file) => {
                if self.offset >= self.buffered.end {
                    let len = (ahead.end - ahead.start).min(CHUNK);
                    self.buffer.resize(len as usize, 0);
                    read_at(file, &mut self.buffer, ahead.start)?;
                    self.buffered = self.offset..self.offset + len;
                }
                Ok(&self.buffer[(self.offset - self.buffered.start) as usize..])
            }
        }
    }

    pub fn advance(&mut self, count: usize) {
        self.offset += count as u64;
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn at_end(&self) -> bool {
        self.offset == self.content.len()
    }

    /// Moves past the bytes that are `unwanted`, and returns the one it stops at.
    pub fn skip_while(&mut self, unwanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.peek()?;
            let count = ahead.iter().position(|&byte| !unwanted(byte)).unwrap_or(ahead.len());
            let stop = ahead.get(count).copied();
            self.advance(count);
            if stop.is_some() || self.at_end() {
                return Ok(stop);
            }
        }
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.peek()?.read(buffer)?;
        self.advance(len);
        Ok(len)
    }
}

/// Collects a [`Content`], moving to disk when it grows large.
#[derive(Default)]
pub struct Spool {
    pending: Vec<u8>,
    file: Option<File>,
}

impl Spool {
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() as u64 >= Content::SMALL {
            let mut file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
            file.write_all(&self.pending)?;
            self.pending.clear();
            self.file = Some(file);
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<Content> {
        let Some(mut file) = self.file else { return Ok(self.pending.into()) };
        file.write_all(&self.pending)?;
        let len = file.metadata()?.len();
        Ok(Content::on_disk(file, len))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
