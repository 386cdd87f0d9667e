//! `dxil strip`.
