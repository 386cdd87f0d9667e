//! Listings, out and in.

use std::ffi::{CString, c_char, c_void};

use dxil::edit::{Assembler, ErrorKind};
use dxil::text::Printer;

use crate::boundary::*;
use crate::shader::{Shader, should_validate};

/// Makes the listing of a container, a PDB or bare bitcode. Free it with `dxil_string_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_disassemble(
    data: *const c_void,
    size: usize,
    out: *mut *mut c_char,
) -> Status {
    let print = |warnings: &mut Vec<String>| {
        let mut text = Vec::new();
        let omissions = Printer::new().disassemble(unsafe { bytes(data, size) }?, &mut text)?;
        warnings.extend(omissions.iter().map(ToString::to_string));
        Ok(CString::new(text)?.into_raw())
    };
    unsafe { create(out, print) }
}

/// Frees a listing, whose length must not have been changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_string_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `CString::into_raw`.
        drop(unsafe { CString::from_raw(text) });
    }
}

/// Makes a validated and signed shader of a listing or bare bitcode. What text cannot hold, such as
/// the root signature, is taken from `base` unless that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_assemble(
    data: *const c_void,
    size: usize,
    base: Option<&Shader>,
    flags: u32,
    out: *mut *mut Shader,
) -> Status {
    let assemble = |warnings: &mut Vec<String>| {
        let mut assembler = Assembler::new().validate(should_validate(flags)?);
        if let Some(base) = base {
            assembler = assembler.base(base.bytes());
        }
        let result = assembler.assemble(unsafe { bytes(data, size) }?);
        let assembled =
            result.map_err(|error| Failure(status_of(error.kind()), error.to_string()))?;
        *warnings = assembled.warnings;
        Shader::new(assembled.bytes).map(handle)
    };
    unsafe { create(out, assemble) }
}

pub(crate) fn status_of(kind: ErrorKind) -> Status {
    if kind == ErrorKind::Validation { Status::Invalid } else { Status::Rejected }
}
