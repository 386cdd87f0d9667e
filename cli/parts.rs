//! What the commands that handle whole parts share.

use dxil::container::{Container, ContainerBuilder, DigestState, Error, FourCc, ProgramHeader};

use crate::batch::Converted;
use crate::failure::Result;
use crate::input::Input;

/// Reads a part's code from the command line. Known codes may be in any case.
pub(crate) fn parse_code(text: &str) -> std::result::Result<FourCc, Error> {
    let known = text.to_ascii_uppercase().parse().ok();
    known.filter(|code: &FourCc| code.description().is_some()).map_or_else(|| text.parse(), Ok)
}

/// Writes an edited container in the form that `input` had, with the same digest state.
pub(crate) fn finish(
    input: &Input,
    mut builder: ContainerBuilder<'_>,
    mut warnings: Vec<String>,
) -> Result<Converted> {
    let state = builder.digest_state();
    if let DigestState::Mismatch(_) = state {
        warnings.push("the digest was wrong, and still is; `dxil sign` writes a new one".into());
    }
    let bytes = builder.set_digest_state(state).to_bytes().map_err(|error| input.reject(error))?;
    Ok(Converted { bytes: input.wrap(bytes)?, warnings })
}

/// The compiler profile, such as `ps_6_0`.
pub(crate) fn profile(header: &ProgramHeader) -> String {
    let model = header.shader_model;
    let stage = header.kind.profile().map_or_else(|| header.kind.to_string(), String::from);
    match model {
        dxil::base::ShaderModel::OFFLINE => format!("{stage}_6_x"),
        _ => format!("{stage}_{}_{}", model.major(), model.minor()),
    }
}

/// The profile of a container's program, legacy ones included, or else what it holds instead.
pub(crate) fn describe(container: &Container<'_>) -> String {
    let modules = [FourCc::DXIL, FourCc::ILDB, FourCc::STAT].into_iter();
    if let Some(program) = modules.filter_map(|code| container.part(code)?.program().ok()).next() {
        return profile(&program.header);
    }
    let legacy = container.part(FourCc::SHEX).or_else(|| container.part(FourCc::SHDR));
    match legacy.map(|part| part.data()) {
        Some(&[version, _, stage @ 0..6, 0, ..]) => {
            let stage = dxil::base::ShaderKind::from_raw(stage.into()).profile();
            format!("{}_{}_{}", stage.unwrap_or_default(), version >> 4, version & 0xf)
        }
        _ if container.is_root_signature() => "root_signature".into(),
        _ => "unknown".into(),
    }
}
