//! `dxil patch`.
