//! Moving bindings, replacing constants, setting attributes and renaming.

use std::ffi::c_char;

use dxil::base::ResourceClass;
use dxil::edit::Editor;
use dxil::edit::patch::{Patch, Register, Selector};

use crate::boundary::*;
use crate::shader::{Shader, should_validate};
use crate::text::status_of;

/// A list of changes. All refer to a shader as it was before any, so two bindings can swap.
#[derive(Debug, Default)]
pub struct Patches(Vec<Patch>);

fn add(patches: Option<&mut Patches>, make: impl FnOnce() -> Result<Patch>) -> Status {
    guard(|_| {
        required(patches, "patches")?.0.push(make()?);
        Ok(())
    })
}

/// Makes an empty list, which can be applied to any number of shaders.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_patches_new() -> *mut Patches {
    handle(Patches::default())
}

/// Frees a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_patches_free(patches: *mut Patches) {
    unsafe { free(patches) }
}

/// Moves a resource, written "Albedo=t5,space2" or "t0,space0=t5,space2".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_patches_bind(
    patches: Option<&mut Patches>,
    text: *const c_char,
) -> Status {
    add(patches, || Patch::bind(unsafe { string(text, "text") }?).map_err(bad_argument))
}

/// Moves the resource that starts at a register. The letter is 't', 'u', 'b' or 's'.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_patches_rebind(
    patches: Option<&mut Patches>,
    letter: c_char,
    number: u32,
    space: u32,
    new_number: u32,
    new_space: u32,
) -> Status {
    add(patches, || {
        let letter = char::from(letter as u8).to_ascii_lowercase();
        let class =
            ResourceClass::KNOWN.iter().find(|class| class.register_letter() == Some(letter));
        let class = *class.ok_or_else(|| bad_argument("`letter` is not t, u, b or s"))?;
        let resource = Selector::Register(Register::new(class, number, space));
        Ok(Patch::Bind { resource, to: Register::new(class, new_number, new_space) })
    })
}

/// Replaces a number of any type, written "i32:0x4B1D0001=-77" or "f16:1234=0.5".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_patches_constant(
    patches: Option<&mut Patches>,
    text: *const c_char,
) -> Status {
    add(patches, || Patch::constant(unsafe { string(text, "text") }?).map_err(bad_argument))
}

/// Replaces a 32-bit integer, signed or not.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_patches_constant_u32(
    patches: Option<&mut Patches>,
    marker: u32,
    value: u32,
) -> Status {
    add(patches, || Ok(Patch::Const { marker: marker.into(), value: value.into() }))
}

/// Replaces a float.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_patches_constant_f32(
    patches: Option<&mut Patches>,
    marker: f32,
    value: f32,
) -> Status {
    add(patches, || Ok(Patch::Const { marker: marker.into(), value: value.into() }))
}

/// Sets an attribute, written as in HLSL: "numthreads(8, 8, 1)". `entry` may be NULL if the shader
/// has only one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_patches_attribute(
    patches: Option<&mut Patches>,
    entry: *const c_char,
    text: *const c_char,
) -> Status {
    add(patches, || {
        let entry = (!entry.is_null()).then(|| unsafe { string(entry, "entry") }).transpose()?;
        Patch::attribute(entry, unsafe { string(text, "text") }?).map_err(bad_argument)
    })
}

/// Renames an entry point, an exported function or a subobject.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_patches_rename(
    patches: Option<&mut Patches>,
    from: *const c_char,
    to: *const c_char,
) -> Status {
    add(patches, || {
        let (from, to) = unsafe { (string(from, "from")?, string(to, "to")?) };
        Ok(Patch::Rename { from: from.into(), to: to.into() })
    })
}

/// Applies all of a list or none of it, then validates and signs the shader.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_shader_patch(
    shader: Option<&mut Shader>,
    patches: Option<&Patches>,
    flags: u32,
) -> Status {
    guard(|warnings| {
        let (shader, patches) = (required(shader, "shader")?, required(patches, "patches")?);
        let validate = should_validate(flags)?;
        let result = Editor::open(shader.bytes()).and_then(|mut editor| {
            editor.apply(&patches.0)?;
            if validate { editor.finish() } else { editor.finish_unvalidated() }
        });
        let edited = result.map_err(|error| Failure(status_of(error.kind()), error.to_string()))?;
        *warnings = edited.warnings;
        *shader = Shader::new(edited.bytes)?;
        Ok(())
    })
}
