//! `dxil dis`.
