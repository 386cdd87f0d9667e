//! `dxil validate`.
