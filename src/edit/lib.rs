//! Patch DXIL shaders and build them from nothing.
