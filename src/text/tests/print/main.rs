//! The printer, against DXC's listings and on hostile modules.

mod hostile;
mod listings;
