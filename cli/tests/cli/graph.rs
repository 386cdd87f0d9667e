//! `dxil graph`.
