//! Finding the module and the function table that reflection reads.

use dxil_base::{Escaped, Limits};
use dxil_container::{Container, FourCc};
use dxil_ir::Module;
use dxil_metadata::DxilMetadata;
use dxil_rdat::Rdat;
use hashbrown::HashMap;

use super::{Binding, Error, Function};

/// The shader flag under which `half` and `short` take two bytes.
const NATIVE_16_BIT: u64 = 1 << 23;

pub(super) struct Source {
    pub(super) module: Module,
    pub(super) metadata: DxilMetadata,
}

impl Source {
    /// Reads the first of `parts` that is present.
    pub(super) fn read(
        container: &Container<'_>,
        parts: [FourCc; 3],
        limits: Limits,
    ) -> Result<Self, Error> {
        let mut present = parts.into_iter().filter_map(|code| container.part(code));
        // The first compilers put plain statistics in STAT, as shader model 5 does.
        let part = match present.find(|part| part.code() != FourCc::STAT || part.program().is_ok())
        {
            Some(part) => part,
            None => container.require(FourCc::DXIL)?,
        };
        let (program, mut module) = (part.program()?, Module::new());
        dxil_bitcode::Reader::with_limits(limits)
            .read_into(program.bitcode(), &mut module)
            .map_err(|error| error.offset_by(program.bitcode_offset()))
            .map_err(|error| Error::Bitcode { part: part.code(), error })?;
        let metadata = decode(&module)?;
        Ok(Self { module, metadata })
    }

    /// A library's functions. STAT has no code, so they come from RDAT where there is one.
    pub(super) fn functions(&self, container: &Container<'_>) -> Result<Exports, Error> {
        let Some(part) = container.part(FourCc::RDAT).filter(|_| self.metadata.is_library()) else {
            return derive_functions(&self.module, &self.metadata);
        };
        let rdat = Rdat::parse(part.data())?;
        Ok(Exports {
            resources: rdat.resources()?.collect::<Result<_, _>>()?,
            functions: rdat.functions()?.collect::<Result<_, _>>()?,
        })
    }
}

/// Refuses damaged annotations, which would otherwise pass for stripped ones.
pub(super) fn decode(module: &Module) -> Result<DxilMetadata, Error> {
    let metadata = DxilMetadata::decode(module)?;
    let damage = metadata.unreadable().find(|error| !error.is_harmless()).cloned();
    damage.map_or(Ok(metadata), |error| Err(error.into()))
}

pub(super) fn has_native_16_bit(metadata: &DxilMetadata) -> bool {
    metadata.flags() & NATIVE_16_BIT != 0
}

#[derive(Default)]
pub(super) struct Exports {
    resources: Vec<dxil_rdat::Resource>,
    functions: Vec<dxil_rdat::Function>,
}

pub(super) fn derive_functions(
    _module: &Module,
    _metadata: &DxilMetadata,
) -> Result<Exports, Error> {
    Ok(Exports::default())
}

impl Exports {
    pub(super) fn reflect(&self, bindings: &[Binding]) -> Result<Vec<Function>, Error> {
        let keys = bindings.iter().map(|binding| (binding.class, binding.id));
        let positions: HashMap<_, _> = keys.zip(0..).collect();
        let reflect = |function: &dxil_rdat::Function| {
            let position = |&row: &u32| {
                let resource = self.resources.get(row as usize);
                let found = resource.and_then(|found| positions.get(&(found.class, found.id)));
                found.copied().ok_or_else(|| {
                    let name = Escaped::new(&function.plain_name);
                    Error::Invalid(format!(
                        "RDAT part: {name} uses a resource that the module lacks"
                    ))
                })
            };
            Ok(Function {
                name: function.plain_name.clone(),
                symbol: function.name.clone(),
                kind: function.kind,
                min_shader_model: function.min_shader_model,
                features: function.features,
                bindings: function.resources.iter().map(position).collect::<Result<_, _>>()?,
                imports: function.dependencies.clone(),
            })
        };
        self.functions.iter().map(reflect).collect()
    }
}
