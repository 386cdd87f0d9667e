//! The modules of a shader while it is edited.

use dxil_container::{Container, FourCc, Program};
use dxil_ir::{Module, Named};
use dxil_metadata::{DxilMetadata, Resource, Text};
use dxil_rdat::Subobject;
use dxil_shader::{DxilModule, Shader};

use super::{Binding, mirror};
use crate::ResourceDesc;
use crate::error::{Result, ensure};
use crate::patch::check_overlaps;

/// The module of the STAT or ILDB part.
#[derive(Clone, Debug)]
pub(super) enum Side {
    /// The shader has no such module.
    Absent,
    /// It follows the edits.
    Following(Box<DxilModule>),
    /// It cannot follow, for this reason.
    Dropped(String),
}

impl Side {
    fn new(
        container: &Container<'_>,
        code: FourCc,
        main: &DxilMetadata,
        decode: impl FnOnce() -> std::result::Result<Option<DxilModule>, dxil_shader::Error>,
    ) -> Self {
        if !container.part(code).is_some_and(|part| Program::is_program(part.data())) {
            return Self::Absent;
        }
        match decode() {
            Ok(Some(side)) if mirror::corresponds(main, &side.metadata) => {
                Self::Following(Box::new(side))
            }
            Ok(_) => Self::Dropped("it describes another shader".to_owned()),
            Err(error) => Self::Dropped(error.to_string()),
        }
    }

    fn module(&self) -> Option<&DxilModule> {
        if let Self::Following(side) = self { Some(side) } else { None }
    }

    /// A side module never stands in the way of an edit: if it fails to follow, it is dropped.
    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut DxilModule) -> Result<()>) {
        if let Self::Following(side) = self
            && let Err(error) = edit(side)
        {
            *self = Self::Dropped(error.to_string());
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    /// The DXIL part.
    pub(crate) main: DxilModule,
    pub(crate) subobjects: Vec<Subobject>,
    pub(crate) warnings: Vec<String>,
    /// The metadata of `main` that the side modules correspond to. They catch up at the end.
    pub(super) baseline: DxilMetadata,
    pub(super) reflection: Side,
    pub(super) debug: Side,
    /// Whether the caller changed the module, rather than a patch.
    pub(super) edited_freely: bool,
    pub(super) added_resources: bool,
}

impl State {
    pub(super) fn new(shader: Shader<'_>, container: &Container<'_>) -> Result<Self> {
        let baseline = shader.metadata().clone();
        Ok(Self {
            reflection: Side::new(container, FourCc::STAT, &baseline, || shader.reflection()),
            debug: Side::new(container, FourCc::ILDB, &baseline, || shader.debug()),
            subobjects: shader.subobjects()?,
            main: shader.into_module(),
            warnings: Vec::new(),
            baseline,
            edited_freely: false,
            added_resources: false,
        })
    }

    /// Makes the same change to the code in DXIL and in ILDB.
    pub(crate) fn edit_code(&mut self, edit: impl Fn(&mut Module) -> Result<()>) -> Result<()> {
        keeping_edge_order(&mut self.main.module, &edit)?;
        self.debug.edit(|side| keeping_edge_order(&mut side.module, &edit));
        Ok(())
    }

    /// Makes the same change to all three modules.
    pub(crate) fn edit_symbols(&mut self, edit: impl Fn(&mut Module) -> Result<()>) -> Result<()> {
        self.edit_code(&edit)?;
        self.reflection.edit(|side| edit(&mut side.module));
        Ok(())
    }

    /// The resources in the order of the metadata, named by whichever module has the names.
    pub(crate) fn bindings(&self) -> Vec<Binding> {
        let side = self.reflection.module().or(self.debug.module());
        let names = side.map(|side| mirror::names(&self.baseline, &self.main.metadata, side));
        let mut names = names.into_iter().flatten();
        let binding = |resource: &Resource| {
            let name = names.next().filter(|_| resource.name.is_empty());
            Binding::new(resource, name.unwrap_or_else(|| resource.name.clone()))
        };
        self.main.metadata.resources.iter().map(binding).collect()
    }

    pub(super) fn add_resource(&mut self, desc: &ResourceDesc) -> Result<Resource> {
        let DxilModule { module, metadata, .. } = &self.main;
        let mut scratch = DxilMetadata::new(metadata.kind, metadata.shader_model);
        let planned = desc.declare(&mut Module::new(), &mut scratch)?;
        let (name, is_library) = (planned.name.clone(), metadata.is_library());
        let is_symbol =
            module.global_by_name(&name).is_some() || module.function_by_name(&name).is_some();
        let keeps_names = is_library || metadata.resources.iter().any(|r| !r.name.is_empty());

        let mut bindings = self.bindings();
        let is_taken = is_library && is_symbol || bindings.iter().any(|known| known.name == name);
        ensure!(name.is_empty() || !is_taken, Conflict, "the name {name} is taken");
        let mut targets = vec![None; bindings.len()];
        let binding = Binding::new(&planned, name);
        targets.push(binding.register);
        bindings.push(binding);
        check_overlaps(&bindings, &targets)?;

        let resource = desc.declare(&mut self.main.module, &mut self.main.metadata)?;
        self.added_resources = true;
        for side in [&mut self.reflection, &mut self.debug] {
            side.edit(|side| desc.declare(&mut side.module, &mut side.metadata).map(drop));
        }
        // DXC leaves the names to the reflection part.
        let has_names_elsewhere = self.reflection.module().is_some();
        let list = self.main.metadata.resources.of_class_mut(resource.class);
        if let Some(added) = list.and_then(|list| list.last_mut()) {
            if has_names_elsewhere && !keeps_names {
                added.name = Text::default();
            }
            if let Some(list) = self.baseline.resources.of_class_mut(resource.class) {
                list.push(added.clone());
            }
        }
        Ok(resource)
    }
}

/// Runs an edit that changes no branch. Any edit drops a module's use-list orders, but those of
/// blocks still hold, and they show in listings as the order of predecessors.
pub(super) fn keeping_edge_order(
    module: &mut Module,
    edit: impl FnOnce(&mut Module) -> Result<()>,
) -> Result<()> {
    let hints = module.hints().cloned();
    edit(module)?;
    if let Some(mut hints) = hints.filter(|_| module.hints().is_none()) {
        hints.use_lists.retain(|order| matches!(order.target, Named::Block(_)));
        hints.symbol_order.clear();
        module.set_hints(hints);
    }
    Ok(())
}
