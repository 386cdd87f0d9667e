//! The pipeline state validation part (PSV0) of DXIL containers.
