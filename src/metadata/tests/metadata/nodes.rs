//! Metadata spelled out by hand, without the crate under test.

use dxil_ir::{MdId, Metadata, Module};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Null,
    /// The width and the value.
    Int(u32, u64),
    Text(Vec<u8>),
    Tuple(Vec<Node>),
    Other(MdId),
}

impl From<u32> for Node {
    fn from(number: u32) -> Self {
        Self::Int(32, number.into())
    }
}

impl From<bool> for Node {
    fn from(flag: bool) -> Self {
        Self::Int(1, flag.into())
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

macro_rules! tuple {
    ($($operand:expr),* $(,)?) => { Node::Tuple(vec![$(Node::from($operand)),*]) };
}
pub(crate) use tuple;

impl Node {
    pub(crate) fn add(&self, module: &mut Module) -> Option<MdId> {
        let id = match self {
            Self::Null => return None,
            Self::Other(id) => return Some(*id),
            Self::Int(bits, number) => {
                let ty = module.add_type(dxil_ir::Type::Int(*bits)).unwrap();
                let value = module.add_constant(ty, dxil_ir::Constant::Int(*number)).unwrap();
                module.add_metadata(Metadata::Value(value))
            }
            Self::Text(text) => module.add_metadata(Metadata::String(text)),
            Self::Tuple(nodes) => {
                let operands: Vec<_> = nodes.iter().map(|node| node.add(module)).collect();
                module.add_metadata(Metadata::Tuple { distinct: false, operands: &operands })
            }
        };
        Some(id.unwrap())
    }

    pub(crate) fn of(module: &Module, id: Option<MdId>) -> Self {
        let Some(id) = id else { return Self::Null };
        match module.metadata(id) {
            Metadata::String(text) => Self::Text(text.into()),
            Metadata::Tuple { operands, .. } => {
                Self::Tuple(operands.iter().map(|&operand| Self::of(module, operand)).collect())
            }
            Metadata::Value(value) if let Some(number) = module.as_int(value) => {
                Self::Int(module.ty(module.type_of(value)).bits().unwrap(), number)
            }
            _ => Self::Other(id),
        }
    }
}

pub(crate) fn set_named(module: &mut Module, name: &str, nodes: &[Node]) {
    let nodes: Vec<_> = nodes.iter().map(|node| node.add(module).unwrap()).collect();
    module.set_named_nodes(name, &nodes).unwrap();
}

/// A compute shader of model 6.8 whose entry has these properties.
pub(crate) fn shader_with(properties: Node) -> Module {
    let mut module = Module::new();
    set_named(&mut module, "dx.version", &[tuple![1, 8]]);
    set_named(&mut module, "dx.shaderModel", &[tuple!["cs", 6, 8]]);
    let entry = tuple![Node::Null, "main", Node::Null, Node::Null, properties];
    set_named(&mut module, "dx.entryPoints", &[entry]);
    module
}

pub(crate) fn properties_of(module: &Module) -> Node {
    Node::of(module, module.md_operands(module.named_nodes("dx.entryPoints").unwrap()[0])[4])
}
