//! `dxil reflect`.
