//! Object files kept on disk between runs.
//!
//! An entry is the key, a checksum, the objects' lengths and the objects. The file's name is only a hash
//! of the key, so the key itself decides whether it is a hit.

use std::hash::BuildHasher;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use ir_model::hash::Hasher;
use nanoserde::{DeBin, SerBin};

use crate::codegen::Objects;
use crate::llvm::orc::lock;
use crate::sort;
use crate::{Error, ErrorKind, atomic};

/// Entries are spread over subfolders, so that making room looks at few files.
const SHARDS: u64 = 16;
const SHARD_BYTES: u64 = (256 << 20) / SHARDS;
/// A small file still takes up a block.
const BLOCK_BYTES: u64 = 4096;
const EXTENSION: &str = "ircache";
/// A hit renews an entry's date only if it is older than this, so that most hits write nothing.
const RENEW_AFTER: Duration = Duration::from_secs(3600);
/// A temporary file this old was left by a writer that was killed. A writer that is only slow loses
/// no more than its entry.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Makes the folder, and gives a path that survives a change of working directory.
pub(super) fn create(folder: &Path) -> Result<PathBuf, Error> {
    fs::create_dir_all(folder)
        .and_then(|()| path::absolute(folder))
        .map_err(|why| {
            let message = format!(
                "cannot use `{}` as the cache folder: {why}",
                folder.display()
            );
            Error::new(ErrorKind::Io, message)
        })
}

/// The place for one key's objects.
pub(super) struct Entry {
    path: PathBuf,
    key: Vec<u8>,
}

impl Entry {
    pub(super) fn new(folder: &Path, key: Vec<u8>) -> Self {
        let hash = hash(&key);
        let path = shard_path(folder, hash % SHARDS).join(format!("{hash:016x}.{EXTENSION}"));
        Self { path, key }
    }

    pub(super) fn read(&self) -> Option<Objects> {
        let mut file = fs::File::open(&self.path).ok()?;
        let metadata = file
            .metadata()
            .ok()
            .filter(|metadata| metadata.len() <= SHARD_BYTES)?;
        let mut bytes = vec![0; metadata.len() as usize];
        io::Read::read_exact(&mut file, &mut bytes).ok()?;
        let objects = decode(&bytes, &self.key)?;
        if metadata
            .modified()
            .ok()?
            .elapsed()
            .is_ok_and(|age| age > RENEW_AFTER)
        {
            _ = file.set_modified(SystemTime::now());
        }
        Some(objects)
    }

    /// A full disk or a read-only folder costs only the next compile, so failures are ignored.
    pub(super) fn write(&self, objects: &Objects) {
        let bytes = encode(&self.key, objects);
        let shard = self.path.parent().expect("an entry is in a shard");
        if let Some(room) = SHARD_BYTES.checked_sub(footprint(bytes.len() as u64)) {
            _ = fs::create_dir_all(shard)
                .and_then(|()| shrink(shard, room))
                .and_then(|()| atomic::write(&self.path, &bytes));
        }
        sweep(shard.parent().expect("a shard is in a folder"));
    }
}

/// Deletes abandoned temporary files from every shard, unless this process has just done so.
fn sweep(folder: &Path) {
    static LAST: Mutex<Option<(PathBuf, Instant)>> = Mutex::new(None);
    {
        let mut last = lock(&LAST);
        if matches!(&*last, Some((swept, at)) if swept == folder && at.elapsed() < ABANDONED_AFTER)
        {
            return;
        }
        *last = Some((folder.to_owned(), Instant::now()));
    }
    let shards = (0..SHARDS).filter_map(|shard| fs::read_dir(shard_path(folder, shard)).ok());
    for file in shards.flatten().flatten() {
        let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
        if atomic::is_temporary(&file.file_name()) && age().is_some_and(|age| age > ABANDONED_AFTER)
        {
            _ = fs::remove_file(file.path());
        }
    }
}

fn shard_path(folder: &Path, shard: u64) -> PathBuf {
    folder.join(format!("{shard:x}"))
}

/// Deletes the oldest entries until the rest fit in `room`. Other files are left alone.
fn shrink(shard: &Path, mut room: u64) -> io::Result<()> {
    let files = fs::read_dir(shard)?.flatten();
    let own =
        files.filter(|file| Path::new(&file.file_name()).extension() == Some(EXTENSION.as_ref()));
    let dated = own.filter_map(|file| {
        let metadata = file.metadata().ok()?;
        Some((
            metadata.modified().ok()?,
            footprint(metadata.len()),
            file.path(),
        ))
    });
    let mut entries: Vec<_> = dated.collect();
    sort::by_key(&mut entries, |&(modified, ..)| modified);
    for (_, size, path) in entries.into_iter().rev() {
        if size > room {
            // Another process may have been quicker.
            _ = fs::remove_file(path);
        }
        room = room.saturating_sub(size);
    }
    Ok(())
}

fn footprint(length: u64) -> u64 {
    length.next_multiple_of(BLOCK_BYTES)
}

/// Only the lengths go through nanoserde, which would copy the rest a byte at a time.
fn encode(key: &[u8], objects: &Objects) -> Vec<u8> {
    let lengths: Vec<usize> = objects.iter().map(Vec::len).collect();
    let body = [lengths.serialize_bin(), objects.concat()].concat();
    let [length, checksum] = [key.len() as u64, hash(&body)].map(u64::to_le_bytes);
    [&length, key, &checksum, &body].concat()
}

fn decode(entry: &[u8], key: &[u8]) -> Option<Objects> {
    let rest = entry.strip_prefix(&(key.len() as u64).to_le_bytes())?;
    let (checksum, body) = rest.strip_prefix(key)?.split_first_chunk()?;
    let intact = (u64::from_le_bytes(*checksum) == hash(body)).then_some(body)?;
    let mut offset = 0;
    let lengths = Vec::<usize>::de_bin(&mut offset, intact).ok()?;
    let mut rest = &intact[offset..];
    let object = |length| rest.split_off(..length).map(<[u8]>::to_vec);
    lengths.into_iter().map(object).collect()
}

/// It need only catch accidents, since the folder is trusted. A change of algorithm only causes misses.
fn hash(bytes: &[u8]) -> u64 {
    Hasher.hash_one(bytes)
}
