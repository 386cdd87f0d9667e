//! `dxil as`.
