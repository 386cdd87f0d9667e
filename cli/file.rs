//! Writing a file whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::failure::{Failure, Result};

/// Creates or replaces `path` through a temporary file beside it.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result {
    replace_with(path, |out| out.write_all(bytes).map_err(|e| Failure::io("write", path, &e)))
}

/// Like [`replace`], with contents that `write` streams. If it fails, `path` is left as it was.
pub(crate) fn replace_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    let failure = |error| Failure::io("write", path, &error);
    let (path, mode) = match Destination::of(path).map_err(failure)? {
        Destination::Device(mut device) => return write(&mut device),
        Destination::File { path, mode } => (path, mode),
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let _deferred = SIGNALS.defer().map_err(failure)?;
    // `File::create_new` gives the usual permissions, and errors that name no temporary file.
    let mut temporary = tempfile::Builder::new()
        .prefix(".dxil-")
        .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))
        .map_err(failure)?;
    if let Some(mode) = mode {
        // Some file systems have no permissions to set.
        temporary.as_file().set_permissions(mode).ok();
    }
    write(&mut Interruptible(temporary.as_file_mut()))?;
    temporary.into_temp_path().persist(path).map_err(|failed| failure(failed.error))
}

/// Creates a folder and those above it.
pub(crate) fn create_folder(path: &Path) -> Result {
    fs::create_dir_all(path).map_err(|error| Failure::io("create the folder", path, &error))
}

enum Destination {
    /// A new file, or one with these permissions.
    File { path: PathBuf, mode: Option<fs::Permissions> },
    /// A device or a pipe, which must not be replaced.
    Device(File),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        // Opening refuses a file that the user may not write, which a rename would not.
        let existing = match OpenOptions::new().write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Self::File { path: path.into(), mode: None });
            }
            opened => opened?,
        };
        Ok(match existing.metadata() {
            // A link stays a link, to the new contents.
            Ok(metadata) if metadata.is_file() => {
                Self::File { path: fs::canonicalize(path)?, mode: Some(metadata.permissions()) }
            }
            _ => Self::Device(existing),
        })
    }
}

/// Cuts a long write short when an interrupt is waiting.
struct Interruptible<'a>(&'a mut File);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        SIGNALS.check()?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(Signals::install);

/// Holds an interrupt back while temporary files exist, so that none is left behind.
struct Signals {
    writers: Mutex<usize>,
    no_writers: Arc<AtomicBool>,
    pending: Arc<AtomicUsize>,
}

struct Deferred(&'static Signals);

impl Signals {
    fn install() -> Self {
        let (no_writers, pending) = (Arc::new(AtomicBool::new(true)), Arc::default());
        // Without a handler the destination is still safe, so failing to set one is no error.
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, Arc::clone(&pending), signal as usize).ok();
            flag::register_conditional_default(signal, Arc::clone(&no_writers)).ok();
        }
        // Catching this turns a file size limit into an ordinary write error.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).ok();
        Self { writers: Mutex::new(0), no_writers, pending }
    }

    fn check(&self) -> io::Result<()> {
        if self.pending.load(SeqCst) == 0 { Ok(()) } else { Err(io::Error::other("interrupted")) }
    }

    fn defer(&'static self) -> io::Result<Deferred> {
        let mut writers = self.writers.lock().unwrap_or_else(PoisonError::into_inner);
        self.check()?;
        *writers += 1;
        self.no_writers.store(false, SeqCst);
        Ok(Deferred(self))
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        let mut writers = self.0.writers.lock().unwrap_or_else(PoisonError::into_inner);
        *writers -= 1;
        if *writers == 0 {
            self.0.no_writers.store(true, SeqCst);
            if let signal @ 1.. = self.0.pending.load(SeqCst) {
                low_level::emulate_default_handler(signal as i32).ok();
            }
        }
    }
}
