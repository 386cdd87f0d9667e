//! `dxil rewrite`.
