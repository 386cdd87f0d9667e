//! `dxil ops`.
