//! Building a shader from nothing.

mod builder;
mod finish;
mod nodes;
mod packing;
mod ports;
mod stage;
mod view_id;

pub use builder::{BuildOptions, ShaderBuilder};
pub use nodes::{NodeIoDesc, NodeOutput, Record, Records};
pub use ports::Port;
pub use stage::Stage;
