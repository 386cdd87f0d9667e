//! Typed DXIL metadata: entry points, resources, signatures and work graphs.
