//! `dxil sign`.
