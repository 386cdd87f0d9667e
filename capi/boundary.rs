//! What every call does at the border with C: checking pointers, and turning failures into codes.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use dxil::base::Limits;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It succeeded.
    Ok = 0,
    /// An argument is NULL or misspelled.
    BadArgument = 1,
    /// The input is damaged, or the edit cannot be made.
    Rejected = 2,
    /// The result would not pass validation, so it was not signed.
    Invalid = 3,
    /// The library has a bug.
    Internal = 4,
}

pub(crate) struct Failure(pub(crate) Status, pub(crate) String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(Status::Rejected, error.to_string())
    }
}

pub(crate) fn bad_argument(message: impl Display) -> Failure {
    Failure(Status::BadArgument, message.to_string())
}

#[derive(Default)]
struct Messages {
    error: CString,
    warnings: CString,
}

thread_local! {
    static LAST: RefCell<Messages> = RefCell::default();
}

/// A thread that is ending has no messages any more, and must not panic for that.
fn with_messages<T>(access: impl FnOnce(&mut Messages) -> T) -> Option<T> {
    LAST.try_with(|messages| access(&mut messages.borrow_mut())).ok()
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn dxil_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why this thread's last call with a status failed, or "". It lasts until the next such call.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_last_error() -> *const c_char {
    with_messages(|last| last.error.as_ptr()).unwrap_or(c"".as_ptr())
}

/// What that call dropped or left out, a line each, or "". It lasts as long.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_last_warnings() -> *const c_char {
    with_messages(|last| last.warnings.as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a call, which may add warnings. No panic gets past this.
pub(crate) fn guard(body: impl FnOnce(&mut Vec<String>) -> Result) -> Status {
    let mut warnings = Vec::new();
    let result = catch_unwind(AssertUnwindSafe(|| body(&mut warnings))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure(Status::Internal, format!("internal error: {text}")))
    });
    let Failure(status, error) = result.err().unwrap_or(Failure(Status::Ok, String::new()));
    let (error, warnings) = (c_string(error), c_string(warnings.join("\n")));
    with_messages(|last| *last = Messages { error, warnings });
    status
}

/// Runs a call that makes a handle, which is null after a failure.
pub(crate) unsafe fn create<T>(
    out: *mut *mut T,
    make: impl FnOnce(&mut Vec<String>) -> Result<*mut T>,
) -> Status {
    guard(|warnings| {
        if out.is_null() {
            return Err(bad_argument("the place for the result is NULL"));
        }
        // SAFETY: the caller's pointer is writable. What it points to may be uninitialised.
        unsafe {
            out.write(ptr::null_mut());
            out.write(make(warnings)?);
        }
        Ok(())
    })
}

pub(crate) fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it came from `handle`, and is freed only once.
        drop(unsafe { Box::from_raw(handle) });
    }
}

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| bad_argument(format_args!("`{name}` is NULL")))
}

pub(crate) unsafe fn bytes<'a>(data: *const c_void, size: usize) -> Result<&'a [u8]> {
    let limit = Limits::DEFAULT.input_bytes;
    match size {
        0 => Ok(&[]),
        _ if data.is_null() => Err(bad_argument("`data` is NULL")),
        _ if size > limit => {
            Err(Failure(Status::Rejected, format!("{size} bytes are over the limit of {limit}")))
        }
        // SAFETY: the caller's pointer is readable for `size` bytes.
        _ => Ok(unsafe { std::slice::from_raw_parts(data.cast(), size) }),
    }
}

pub(crate) unsafe fn string<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's string ends in a zero.
    let text = required((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }), name)?;
    text.to_str().map_err(|_| bad_argument(format_args!("`{name}` is not UTF-8")))
}

/// A zero inside would cut the text short, so it is spelled out.
pub(crate) fn c_string(text: impl AsRef<str>) -> CString {
    CString::new(text.as_ref().replace('\0', r"\x00")).unwrap_or_default()
}

/// Owns the strings that a handle's records point to.
#[derive(Debug, Default)]
pub(crate) struct Strings(Vec<Vec<u8>>);

impl Strings {
    pub(crate) fn add(&mut self, text: impl AsRef<str>) -> *const c_char {
        let text = c_string(text).into_bytes_with_nul();
        let pointer = text.as_ptr().cast();
        self.0.push(text);
        pointer
    }

    pub(crate) fn add_optional(&mut self, text: Option<impl AsRef<str>>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.add(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|_| panic!("on purpose")), Status::Internal);
        assert_eq!(unsafe { CStr::from_ptr(dxil_last_error()) }, c"internal error: on purpose");
    }
}
