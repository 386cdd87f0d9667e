//! Derived parts, stripping and packaging, against what DXC wrote.

mod damaged;
mod handles;
mod package;
mod regenerate;
mod side_modules;
mod support;
