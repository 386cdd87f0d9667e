//! Writing a file whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::failure::{Failure, Result};

/// Creates or replaces `path` through a temporary file beside it.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result {
    try_replace(path, bytes).map_err(|error| Failure::io("write", path, &error))
}

/// Creates a folder and those above it.
pub(crate) fn create_folder(path: &Path) -> Result {
    fs::create_dir_all(path).map_err(|error| Failure::io("create the folder", path, &error))
}

fn try_replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening first refuses a file that the user may not write, which a rename would not.
    let mut existing = match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return write_and_rename(path, bytes, None);
        }
        opened => opened?,
    };
    match existing.metadata() {
        Ok(metadata) if metadata.is_file() => {
            drop(existing);
            // A link stays a link, to the new contents.
            write_and_rename(&fs::canonicalize(path)?, bytes, Some(metadata.permissions()))
        }
        // A device or a pipe must not be replaced.
        _ => existing.write_all(bytes),
    }
}

fn write_and_rename(path: &Path, bytes: &[u8], mode: Option<fs::Permissions>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let _deferred = SIGNALS.defer()?;
    // `File::create_new` gives the usual permissions, and errors that name no temporary file.
    let mut temporary = tempfile::Builder::new()
        .prefix(".dxil-")
        .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(mode) = mode {
        temporary.as_file().set_permissions(mode)?;
    }
    temporary.into_temp_path().persist(path).map_err(|failed| failed.error)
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

    fn defer(&'static self) -> io::Result<Deferred> {
        let mut writers = self.writers.lock().unwrap_or_else(PoisonError::into_inner);
        if self.pending.load(SeqCst) != 0 {
            return Err(io::ErrorKind::Interrupted.into());
        }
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
