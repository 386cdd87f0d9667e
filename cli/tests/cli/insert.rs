//! `dxil insert`.
