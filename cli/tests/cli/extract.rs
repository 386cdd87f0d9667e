//! `dxil extract`.
