//! Output files: atomic replacement, exclusive locking, and the check that an output is no input.

use crate::text::printable;
use crate::{Error, Result};
use std::fs::{File, Metadata, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// Has `write` fill a temporary file, then renames that to `path`. A device or a pipe, such as
/// `/dev/stdout`, is written directly.
///
/// A signal during `write` would leave the temporary file behind, so compute the contents first.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write_buffered = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let result = if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        File::options().write(true).open(path).and_then(|file| write_buffered(&file))
    } else {
        replace_file(path, write_buffered).map(drop)
    };
    result.map_err(|cause| Error::File { action: "write", path: path.into(), cause })
}

/// Atomically replaces the regular file at `path`, and returns the new one, open for appending.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<File> {
    let (temporary, path) = create_temporary_file(path)?;
    if let Ok(metadata) = path.metadata() {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    write(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    Ok(temporary.persist(&path)?)
}

/// Resolves `path`, so that a symbolic link is followed, and creates a file in its directory.
fn create_temporary_file(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |path: &Path| File::options().read(true).append(true).create_new(true).open(path);
    Ok((tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?, path))
}

/// Fails now if [`replace`] could not write `path` later. It changes no file.
pub fn check(path: &Path) -> Result<()> {
    let result = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if !metadata.is_file() => Ok(()),
        _ => create_temporary_file(path).map(drop),
    };
    result.map_err(|cause| Error::File { action: "write", path: path.into(), cause })
}

/// Opens or creates `path` for reading and appending. A regular file is locked until it is closed.
///
/// # Errors
///
/// [`io::ErrorKind::WouldBlock`] if another process holds the lock.
pub fn open_locked(path: &Path) -> io::Result<File> {
    loop {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(file);
        }
        file.try_lock().map_err(|error| match error {
            TryLockError::Error(error) => error,
            TryLockError::WouldBlock => io::Error::new(
                io::ErrorKind::WouldBlock,
                "another process is writing to it; stop that process, or name another file",
            ),
        })?;
        // The lock's previous holder may have replaced the file between `open` and `try_lock`.
        if get_file_id(path, &metadata) == get_file_id(path, &path.metadata()?) {
            return Ok(file);
        }
    }
}

/// Fails if `path`, the output of `flag`, is the same regular file as one of `inputs`, under any
/// name or link. An input of [`STDIN`] is the file that standard input is redirected from.
pub fn check_not_input(flag: &str, path: &Path, inputs: &[&Path]) -> Result<()> {
    let output_metadata = path.metadata().ok().filter(Metadata::is_file);
    let Some(output_id) = output_metadata.and_then(|metadata| get_file_id(path, &metadata)) else {
        return Ok(());
    };
    for input in inputs {
        let (name, metadata) = match input.to_str() {
            Some(STDIN) => ("standard input".into(), get_stdin_metadata()),
            _ => (printable(&input.to_string_lossy()), input.metadata()),
        };
        if metadata.is_ok_and(|metadata| get_file_id(input, &metadata).as_ref() == Some(&output_id))
        {
            let path = printable(&path.to_string_lossy());
            return Err(Error::Request(format!(
                "{flag} {path} would overwrite an input of this command ({name}); name another file"
            )));
        }
    }
    Ok(())
}

/// The device and inode numbers, which all hard links to a file share.
#[cfg(unix)]
fn get_file_id(_: &Path, metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn get_file_id(path: &Path, _: &Metadata) -> Option<PathBuf> {
    path.canonicalize().ok()
}

#[cfg(unix)]
fn get_stdin_metadata() -> io::Result<Metadata> {
    use std::os::fd::AsFd;
    File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()
}

#[cfg(not(unix))]
fn get_stdin_metadata() -> io::Result<Metadata> {
    Err(io::ErrorKind::Unsupported.into())
}
